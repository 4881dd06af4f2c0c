import { credentials } from "../api/client";
import { session, signIn, signOut } from "../api/session";
import { stored } from "../api/stored";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { attempt } from "./notices";

export const theme = stored("theme", "light dark");
theme.subscribe((scheme) => {
  document.documentElement.style.colorScheme = scheme;
});

export function Account({ onClose }: { onClose: () => void }) {
  const { token, name } = credentials.value;
  const save = (form: FormData) => {
    theme.value = String(form.get("theme"));
    return attempt(() => signIn({ token, name: String(form.get("name") ?? name).trim() }));
  };
  return (
    <Dialog title="Account" confirm="Save" onConfirm={save} onClose={onClose}>
      <p class="quiet">
        Your role is {session.value?.role}. Your changes are signed “{session.value?.author}”.
      </p>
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
      {token && <Button onClick={() => attempt(signOut)}>Sign out</Button>}
    </Dialog>
  );
}
