import { SignIn } from "v1/access";
import { call, credentials } from "../api/client";
import { hasUnsavedWork, session, signIn, signOut } from "../api/session";
import { mustAskAgain } from "../api/signOn";
import { storedForAll } from "../api/stored";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Dialog } from "../ui/Dialog";
import { tabsWithDrafts } from "../ui/draft";
import { Field } from "../ui/Field";
import { go } from "./route";

export const theme = storedForAll("theme", "light dark");
theme.subscribe((scheme) => {
  document.documentElement.style.colorScheme = scheme;
});

async function leave(): Promise<void> {
  const question = {
    title: "Sign out, and lose what is not saved?",
    text: "You have text that is not saved, in this tab or another, or a file that is still uploading.",
    confirm: "Sign out anyway",
  };
  const wouldLose = hasUnsavedWork() || tabsWithDrafts.peek().length > 0;
  if (wouldLose && !(await confirmed(question))) return;
  if (session.peek()?.signedOn) {
    mustAskAgain.value = true;
    call(SignIn.method.signOut, {}).catch(() => {}); // This browser forgets the token even if the server is away.
  }
  signOut();
  go("/", { replace: true });
}

export function Account({ onClose }: { onClose: () => void }) {
  const { token, name } = credentials.value;
  const save = (fields: FormData) => {
    theme.value = String(fields.get("theme"));
    return signIn(token, String(fields.get("name") ?? name).trim());
  };
  return (
    <Dialog title="Account" confirm="Save" onConfirm={save} onClose={onClose}>
      <p class="quiet">
        Your role is {session.value?.role}. Your changes are signed “{session.value?.author}”.
      </p>
      {Boolean(session.value?.groups.length) && (
        <p class="quiet">Your groups are {session.value?.groups.join(", ")}.</p>
      )}
      {!session.value?.named && (
        <Field label="Your name">
          <input name="name" defaultValue={name} maxLength={60} autocomplete="name" />
        </Field>
      )}
      <Field label="Appearance">
        <select name="theme" value={theme.value}>
          <option value="light dark">As the system</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </select>
      </Field>
      {token && <Button onClick={leave}>Sign out</Button>}
    </Dialog>
  );
}
