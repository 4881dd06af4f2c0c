import { Enrichment, ProviderSchema } from "v1/enrichment";
import { call, upload } from "../api/client";
import { useLoad } from "../api/useLoad";
import { attempt, notify } from "../shell/notices";
import { Button } from "../ui/Button";
import { FileButton } from "../ui/Field";
import { count } from "../ui/words";

export function Vocabularies() {
  const providers = useLoad("providers", () => call(Enrichment.method.listProviders, {}));
  const own = providers.value?.providers.filter(({ id }) => id.startsWith("vocabulary:")) ?? [];
  const load = async ([file]: File[]) => {
    if (!file) return;
    const notice = notify({ text: `Loading ${file.name}`, progress: 0 });
    const named = new URLSearchParams({ name: file.name.replace(/\.\w+(\.gz)?$/i, ""), file_name: file.name });
    await attempt(() => upload(`/uploads/vocabulary?${named}`, file, ProviderSchema));
    notice.close();
    providers.reload();
  };
  const remove = (name: string) =>
    attempt(() => call(Enrichment.method.deleteVocabulary, { name })).then(providers.reload);
  return (
    <section class="stack">
      <div class="row wrap section">
        <div class="grow">
          <h2>Vocabularies</h2>
          <p class="quiet small">SKOS thesauri, in which editors look up names for their cards.</p>
        </div>
        <FileButton label="Load a vocabulary" onFiles={load} />
      </div>
      <ul class="card list" hidden={own.length === 0}>
        {own.map(({ id, name, entries }) => (
          <li key={id} class="entry">
            <span class="title grow">{name}</span>
            <span class="quiet small">{count(entries, "term")}</span>
            <Button icon="trash" label={`Remove ${name}`} onClick={() => remove(name)} />
          </li>
        ))}
      </ul>
    </section>
  );
}
