import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "./api/client";
import { Problem } from "./components/States";
import logo from "./logo.svg";

export function SignIn({ hasProvider }: { hasProvider: boolean }) {
  const queries = useQueryClient();
  const [token, setToken] = useState("");
  const signIn = useMutation({
    mutationFn: () => unwrap(api.POST("/api/session", { body: { token: token.trim() } })),
    onSuccess: () => queries.invalidateQueries(),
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
        {hasProvider && (
          <a className="button primary" href={`/api/session/oidc?next=${encodeURIComponent(window.location.pathname)}`}>
            Continue with single sign-on
          </a>
        )}
        <label className="field">
          Token
          <input type="password" required value={token} onChange={(event) => setToken(event.target.value)} />
        </label>
        <Problem error={signIn.error} />
        <button className={hasProvider ? "button" : "button primary"} disabled={signIn.isPending}>
          Sign in with the token
        </button>
        <p className="muted">
          Whoever runs this server can make you one with <code>inquest token</code>.
        </p>
      </form>
    </main>
  );
}
