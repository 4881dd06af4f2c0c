import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item, Suggestion } from "v1/editing";
import { session } from "../../api/session";
import { Button } from "../../ui/Button";
import { Conflict, DraftButtons, DraftField, DraftInput } from "../../ui/DraftField";
import { useSettling } from "../../ui/draft";
import { Banner } from "../../ui/Empty";
import { Form } from "../../ui/Form";
import { askToDiscard } from "../../ui/Unsaved";
import { useDesk } from "../desk";
import { useInView } from "../items";
import { StillPicker } from "../StillPicker";
import { CardFields, cardOf, keyName, valueName } from "./fields";
import { Lookup } from "./Lookup";

/** `opened` is the card as it was when the form was opened. A new one has no revision. */
export function CardForm({ opened, onClose }: { opened: Item; onClose: () => void }) {
  const desk = useDesk();
  const box = useInView<HTMLDivElement>();
  const [looking, setLooking] = useState(""); // the name of the field that is being looked up
  const [[added], setAdded] = useState([new Set<string>()]);
  const lastSeen = useRef(opened);
  const saved = () => desk.items.value.find(({ id }) => id === opened.id);
  const now = () => saved() ?? lastSeen.current;
  const isGone = () => desk.latestChange.value !== undefined && !saved() && lastSeen.current.revision > 0n;
  lastSeen.current = now();

  const item = lastSeen.current;
  const fields = new CardFields(desk, now, added);
  const { draft } = fields;
  useSettling(draft);
  useLayoutEffect(() => box.current?.querySelector("input")?.focus({ preventScroll: true }), []);

  const put = (revision: bigint) => {
    const value = fields.card();
    const card = { ...now(), revision, kind: { case: "card" as const, value } };
    return desk.change(`Saved the card “${value.title}”`, { put: [card] });
  };
  const saveBy = async (write: () => Promise<unknown>) => {
    if ((await draft.save(write)) && !draft.isUnsaved) onClose();
  };
  const save = () => saveBy(async () => !isGone() && put(now().revision));
  const changeRows = (change: () => unknown) => {
    change();
    setAdded([added]);
  };

  const templateKeys = session.value?.templates.find(({ name }) => name === cardOf(item).template)?.keys ?? [];
  const lookButton = (name: string, what: string) => (
    <Button
      icon="search"
      label={`Look up ${what}`}
      aria-pressed={looking === name}
      onClick={() => setLooking(looking === name ? "" : name)}
    />
  );
  const results = (name: string, take: (chosen: Suggestion) => void) => {
    const use = (chosen: Suggestion) => {
      take(chosen);
      setLooking("");
    };
    const action = (one: Suggestion) => <Button onClick={() => use(one)}>Use</Button>;
    return looking === name && <Lookup finds="entities" query={draft.text(name)} action={action} />;
  };
  return (
    <div ref={box} class="card padded">
      <Form class="stack" aria-label="Card" onSubmit={save}>
        <DraftField draft={draft} by={item.author} name="title" label="Title" required maxLength={1000}>
          {lookButton("title", "the title")}
        </DraftField>
        {results("title", (chosen) => fields.takeTitle(chosen, templateKeys))}
        {fields.rows.map((row) => {
          const [key, { chosen }] = [fields.key(row), fields.origin(row)];
          return (
            <div key={row} class="stack">
              <div class="row tight pair">
                <DraftInput draft={draft} name={keyName(row)} label="Key" placeholder={key || "Key"} maxLength={200} />
                <DraftInput
                  draft={draft}
                  name={valueName(row)}
                  label={key}
                  maxLength={10_000}
                  title={chosen && `From ${chosen.source}`}
                />
                {lookButton(valueName(row), key || "this value")}
                <Button
                  icon="close"
                  label={`Remove ${key || "this field"}`}
                  onClick={() => changeRows(() => fields.removeRow(row))}
                />
              </div>
              <Conflict draft={draft} by={item.author} name={keyName(row)} />
              <Conflict draft={draft} by={item.author} name={valueName(row)} />
              {results(valueName(row), (suggestion) => fields.takeValue(row, suggestion))}
            </div>
          );
        })}
        <div class="row">
          <Button icon="plus" onClick={() => changeRows(() => fields.addRow())}>
            Add a field
          </Button>
        </div>
        <StillPicker draft={draft} span={item} saved={cardOf(item).thumbnail} />
        <div class="stack footing">
          {isGone() ? (
            <>
              <Banner>This card has been removed. What you see here is not saved.</Banner>
              <div class="row">
                <Button onClick={() => saveBy(() => put(0n))}>Put it back</Button>
                <Button onClick={async () => (await askToDiscard(draft.key)) && onClose()}>Discard</Button>
              </div>
            </>
          ) : (
            <DraftButtons draft={draft} save="Save the card" onCancel={onClose} />
          )}
        </div>
      </Form>
    </div>
  );
}
