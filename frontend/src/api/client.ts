import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export const api = createClient<paths>();

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** The reply's body, or an error that carries the server's one-line explanation. */
export async function unwrap<Body>(
  request: Promise<{ data?: Body; error?: unknown; response: Response }>,
): Promise<Body> {
  const { data, error, response } = await request.catch(() => {
    throw new Error("The server does not answer. Check that `inquest serve` is running.");
  });
  if (response.ok) return data as Body;
  const detail = (error as { detail?: unknown } | undefined)?.detail;
  throw new ApiError(typeof detail === "string" ? detail : `The server answered ${response.status}.`, response.status);
}

export const ofInvestigation = (id: string) => ({ path: { investigation_id: id } });

export function upload(file: File, kind: Schemas["Upload"]["kind"]) {
  return unwrap(
    api.POST("/api/uploads", {
      params: { query: { kind, name: file.name } },
      headers: { "Content-Type": "application/octet-stream" },
      body: file.name,
      bodySerializer: () => file,
    }),
  );
}
