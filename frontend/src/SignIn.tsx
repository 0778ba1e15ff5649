import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap, type Schemas } from "./api/client";
import { Problem } from "./components/States";
import logo from "./logo.svg";

export function SignIn({ session }: { session: Schemas["Session"] }) {
  const queries = useQueryClient();
  const [token, setToken] = useState("");
  // The server tells it once, so it must outlast the next reading of the session.
  const [refusal] = useState(session.refusal);
  const signIn = useMutation({
    mutationFn: () => unwrap(api.POST("/api/session", { body: { token: token.trim() } })),
    onSuccess: () => queries.resetQueries(),
  });
  return (
    <main className="sign-in">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <img src={logo} alt="" width={32} height={32} />
        <h1>Sign in to Inquest</h1>
        <Problem error={signIn.error ?? refusal} />
        {session.oidc && (
          <a className="button primary" href={`/api/session/oidc?next=${encodeURIComponent(window.location.pathname)}`}>
            Continue with single sign-on
          </a>
        )}
        <label className="field">
          Token
          <input type="password" required value={token} onChange={(event) => setToken(event.target.value)} />
        </label>
        <button className={session.oidc ? "button" : "button primary"} disabled={signIn.isPending}>
          Sign in with the token
        </button>
        <p className="muted">
          Whoever runs this server can make you one with <code>inquest token create</code>.
        </p>
      </form>
    </main>
  );
}
