import { Enrichment, type Provider } from "v1/enrichment";
import { call } from "../api/client";
import { useLive } from "../api/useLoad";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Problem } from "../ui/Empty";
import { FileButton } from "../ui/Field";
import { count } from "../ui/words";
import { UploadRow } from "./Rows";
import { start, vocabularyName, vocabularyUploads } from "./uploads";

async function remove({ name, entries }: Provider): Promise<void> {
  const text = `Editors will no longer be able to look up its ${count(entries, "term")}. Cards that used it stay as they are.`;
  if (await confirmed({ title: `Remove ${name}?`, text, confirm: "Remove" })) {
    await call(Enrichment.method.deleteVocabulary, { name });
  }
}

export function Vocabularies() {
  const providers = useLive("providers", (signal) => call(Enrichment.method.listProviders, {}, signal));
  const vocabularies = providers.value?.providers.filter(({ id }) => id.startsWith("vocabulary:")) ?? [];
  const load = async ([file]: File[]) => {
    if (!file) return;
    const old = vocabularies.find(({ name }) => name.toLowerCase() === vocabularyName(file).toLowerCase());
    const text = `The terms of ${file.name} will take the place of its ${count(old?.entries ?? 0, "term")}.`;
    if (old && !(await confirmed({ title: `Replace ${old.name}?`, text, confirm: "Replace" }))) return;
    start({ kind: "vocabulary", file, subtitles: [] });
  };
  return (
    <section class="stack">
      <div class="row wrap section">
        <div class="grow">
          <h2>Vocabularies</h2>
          <p class="quiet small">SKOS thesauri, in which editors look up names for their cards.</p>
        </div>
        <FileButton label="Load a vocabulary" onFiles={load} />
      </div>
      <Problem of={providers} />
      <ul
        class="card list"
        aria-label="Vocabularies"
        hidden={vocabularies.length + vocabularyUploads.value.length === 0}
      >
        {vocabularyUploads.value.map((upload) => (
          <UploadRow key={upload.file} upload={upload} />
        ))}
        {vocabularies.map((vocabulary) => (
          <li key={vocabulary.id} class="entry">
            <span class="title grow">{vocabulary.name}</span>
            <span class="quiet small">{count(vocabulary.entries, "term")}</span>
            <Button icon="trash" label={`Remove ${vocabulary.name}`} onClick={() => remove(vocabulary)} />
          </li>
        ))}
      </ul>
    </section>
  );
}
