import { useState } from "preact/hooks";
import { credentials } from "../api/client";
import { signIn } from "../api/session";
import { Button } from "../ui/Button";
import { Field, submitted } from "../ui/Field";
import { useTitle } from "./route";

export function SignIn() {
  const [problem, setProblem] = useState("");
  useTitle("Sign in");
  const submit = async (form: FormData) => {
    const [token = "", name = ""] = ["token", "name"].map((field) => String(form.get(field)).trim());
    try {
      if (!(/^[ -~]+$/.test(token) && (await signIn({ token, name }))))
        setProblem("The server does not know that token.");
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submitted(submit)}>
        <img src="/static/icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Rushes</h1>
        <Field label="Your name">
          <input name="name" defaultValue={credentials.peek().name} maxLength={60} autocomplete="username" />
        </Field>
        <Field label="API token">
          <input name="token" type="password" required autocomplete="current-password" />
        </Field>
        {problem && (
          <p class="failure" role="alert">
            {problem}
          </p>
        )}
        <Button primary type="submit">
          Sign in
        </Button>
        <p class="quiet small">Whoever runs this server can give you a token.</p>
      </form>
    </main>
  );
}
