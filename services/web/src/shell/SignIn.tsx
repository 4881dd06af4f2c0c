import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { SignIn as SignInService } from "v1/access";
import { call, credentials } from "../api/client";
import { hasUnsavedWork, signIn } from "../api/session";
import { beginSignOn } from "../api/signOn";
import { useLoad } from "../api/useLoad";
import { Button } from "../ui/Button";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { attempt } from "./notices";
import { useTitle } from "./route";

async function submit(fields: FormData): Promise<void> {
  const [token = "", name = ""] = ["token", "name"].map((field) => String(fields.get(field)).trim());
  const fitsInHeader = /^[ -~]+$/.test(token);
  if (!(fitsInHeader && (await signIn(token, name)))) throw new Error("The server does not know that token.");
}

export const signInProblem = signal("");

function setProblem(why: string): void {
  signInProblem.value = why;
}

export function SignIn() {
  const problem = signInProblem.value;
  const options = useLoad("sign-in", (signal) => call(SignInService.method.getSignInOptions, {}, signal));
  const hasProvider = options.value?.companySignOn;
  useEffect(() => () => setProblem(""), []);
  useTitle("Sign in");
  return (
    <main class="sign-in">
      <Form class="card stack" onSubmit={(fields) => attempt(() => submit(fields), setProblem)}>
        <img src="/static/icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Rushes</h1>
        {hasUnsavedWork() && (
          <p role="status">
            You have been signed out. Sign in as the same person, and what you had typed is still there.
          </p>
        )}
        {hasProvider && (
          <>
            <Button primary onClick={() => attempt(beginSignOn, setProblem)}>
              Use your company account
            </Button>
            <p class="quiet small">Or sign in with a token:</p>
          </>
        )}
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
        <Button primary={!hasProvider} type="submit">
          Sign in
        </Button>
        <p class="quiet small">Whoever runs this server can give you a token.</p>
      </Form>
    </main>
  );
}
