import { useState } from "preact/hooks";
import type { Suggestion } from "v1/editing";
import { canEdit } from "../../api/session";
import { overlap } from "../../time/spans";
import { Button } from "../../ui/Button";
import { useDesk } from "../desk";
import { Found } from "./Found";
import { Lookup, SuggestionRow } from "./Lookup";
import { chosenIn } from "./names";

const identity = ({ uri, videoId, start }: Suggestion) => `${uri} ${videoId} ${start}`;

export function Enrich() {
  const desk = useDesk();
  const [query, setQuery] = useState("");
  const span = desk.subject;
  const attached = desk.itemsOf("enrichment").filter((item) => overlap(item, span));
  const taken = new Set(attached.flatMap(chosenIn).map(identity));
  const attach = (value: Suggestion) =>
    desk.change(`Attached “${value.title}”`, {
      put: [{ id: desk.newIdFor(`${identity(value)} ${span.start}`), ...span, kind: { case: "enrichment", value } }],
    });
  const action = (one: Suggestion) =>
    taken.has(identity(one)) ? (
      <span class="tag ready">Attached</span>
    ) : (
      canEdit.value && <Button onClick={() => attach(one)}>Attach</Button>
    );
  return (
    <>
      <div class="row tools">
        <input
          class="grow"
          type="search"
          aria-label="Find material"
          placeholder="Find material for this chapter"
          maxLength={1000}
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      <div class="scroller padded stack">
        <Found span={span} onPick={({ title }) => setQuery(title)} />
        <Lookup finds="media" query={query} action={action} />
        <h2>Attached to this chapter</h2>
        {attached.length === 0 && (
          <p class="quiet small">Nothing yet. Search above, or choose a name that was found.</p>
        )}
        <ul class="card list" aria-label="Attached" hidden={attached.length === 0}>
          {attached.flatMap((item) =>
            chosenIn(item).map((one) => (
              <SuggestionRow key={item.id} of={one}>
                {canEdit.value && (
                  <Button
                    icon="close"
                    label={`Detach ${one.title}`}
                    onClick={() => desk.change(`Detached “${one.title}”`, { remove: [item] })}
                  />
                )}
              </SuggestionRow>
            )),
          )}
        </ul>
      </div>
    </>
  );
}
