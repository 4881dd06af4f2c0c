import { useState } from "preact/hooks";
import { SavedSearches } from "v1/saved_searches";
import { call } from "../api/client";
import { randomId } from "../api/ids";
import { type Question, requestOf } from "../search/question";
import { notify } from "../shell/notices";
import { go } from "../shell/route";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { savedSearchUrl } from "./searches";

const MAX_NAME_LENGTH = 200;

export function NameField({ name }: { name: string }) {
  return (
    <Field label="Name">
      <input name="name" required maxLength={MAX_NAME_LENGTH} defaultValue={name.slice(0, MAX_NAME_LENGTH)} />
    </Field>
  );
}

function SaveDialog({ question, onClose }: { question: Question; onClose: () => void }) {
  const [id] = useState(randomId); // A second try then saves no second search.
  const save = async (fields: FormData) => {
    const request = { ...(await requestOf(question)), rankAll: false };
    const { name } = await call(SavedSearches.method.createSavedSearch, {
      id,
      name: String(fields.get("name")),
      request,
    });
    notify({ text: `“${name}” is saved.`, action: { label: "Open", run: () => go(savedSearchUrl(id)) } });
  };
  return (
    <Dialog title="Save this search" confirm="Save" onConfirm={save} onClose={onClose}>
      <NameField name={question.q.trim()} />
      <p class="quiet small">
        Each new video is checked against it, with its filters, picture and marks. Matches appear under Saved.
      </p>
    </Dialog>
  );
}

export function SaveSearchButton({ question }: { question: Question }) {
  const [saving, setSaving] = useState(false);
  return (
    <>
      <Button icon="bell" onClick={() => setSaving(true)}>
        Save this search
      </Button>
      {saving && <SaveDialog question={question} onClose={() => setSaving(false)} />}
    </>
  );
}
