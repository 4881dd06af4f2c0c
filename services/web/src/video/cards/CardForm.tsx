import { create } from "@bufbuild/protobuf";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Card, type Card_Field, Card_FieldSchema, type Item, type Suggestion } from "v1/editing";
import { Button } from "../../ui/Button";
import { Banner } from "../../ui/Empty";
import { Field, submitted } from "../../ui/Field";
import { useDesk } from "../desk";
import { StillPicker } from "../StillPicker";
import { Lookup } from "./Lookup";

const TITLE = -1; // in place of a field's number
const ALSO: Record<string, string> = { Occupation: "Role", Inception: "Made" }; // as the templates call them

/** A card that starts from a suggestion takes its facts: into fields of the same name that are empty, or as new ones. */
function filledFrom(card: Card, chosen: Suggestion): Card {
  const fields = [...card.fields];
  for (const { key, value } of [{ key: "About", value: chosen.description }, ...chosen.facts]) {
    const place = fields.findIndex((field) =>
      [key, ALSO[key]].some((name) => name?.toLowerCase() === field.key.toLowerCase()),
    );
    if (value && !fields[place]?.value)
      fields[place < 0 ? fields.length : place] = create(Card_FieldSchema, { key: fields[place]?.key ?? key, value });
  }
  return { ...card, title: chosen.title.slice(0, 1000), chosen, fields };
}

interface Props {
  item: Item;
  card: Card;
  onChange: (item: Item) => void;
  onClose: () => void;
}

export function CardForm({ item, card, onChange, onClose }: Props) {
  const desk = useDesk();
  const setCard = (value: Card) => onChange({ ...item, kind: { case: "card", value } });
  const [looking, setLooking] = useState<number>();
  const stored = desk.items.value.find(({ id }) => id === item.id);
  const clash = (stored?.revision ?? 0n) !== item.revision;
  const title = useRef<HTMLInputElement>(null);
  useEffect(() => title.current?.focus(), []);

  const setField = (place: number, change: Partial<Card_Field>) =>
    setCard({ ...card, fields: card.fields.map((field, at) => (at === place ? { ...field, ...change } : field)) });
  const choose = (chosen: Suggestion) => {
    if (looking === TITLE) setCard(filledFrom(card, chosen));
    else if (looking !== undefined) setField(looking, { value: chosen.title, chosen });
    setLooking(undefined);
  };
  const save = async () => {
    const value = { ...card, fields: card.fields.filter((field) => field.key || field.value) };
    const put = { ...item, revision: stored?.revision ?? 0n, kind: { case: "card" as const, value } };
    if (await desk.change(`Saved the card “${card.title}”`, () => ({ put: [put] }))) onClose();
  };
  const lookButton = (place: number, what: string) => (
    <Button
      icon="search"
      label={`Look up ${what}`}
      aria-pressed={looking === place}
      onClick={() => setLooking(looking === place ? undefined : place)}
    />
  );
  const results = (place: number, query: string) =>
    looking === place && (
      <Lookup finds="entities" query={query} action={(one) => <Button onClick={() => choose(one)}>Use</Button>} />
    );
  return (
    <form class="card padded stack" aria-label="Card" onSubmit={submitted(save)}>
      <div class="row bottom">
        <Field label="Title">
          <input
            required
            maxLength={1000}
            value={card.title}
            ref={title}
            onInput={(event) => setCard({ ...card, title: event.currentTarget.value })}
          />
        </Field>
        {lookButton(TITLE, "the title")}
      </div>
      {results(TITLE, card.title)}
      {card.fields.map(({ key, value, chosen }, place) => (
        <div key={place} class="stack">
          <div class="row tight pair">
            <input
              aria-label="Key"
              placeholder="Key"
              maxLength={200}
              value={key}
              onInput={(event) => setField(place, { key: event.currentTarget.value })}
            />
            <input
              class="grow"
              aria-label={key || "Value"}
              maxLength={10_000}
              title={chosen && `From ${chosen.source}`}
              value={value}
              onInput={(event) => setField(place, { value: event.currentTarget.value, chosen: undefined })}
            />
            {lookButton(place, key || "this value")}
            <Button
              icon="close"
              label={`Remove ${key || "this field"}`}
              onClick={() => setCard({ ...card, fields: card.fields.toSpliced(place, 1) })}
            />
          </div>
          {results(place, value)}
        </div>
      ))}
      <div class="row">
        <Button icon="plus" onClick={() => setCard({ ...card, fields: [...card.fields, create(Card_FieldSchema)] })}>
          Add a field
        </Button>
      </div>
      <StillPicker span={item} time={card.thumbnail} onPick={(thumbnail) => setCard({ ...card, thumbnail })} />
      {clash && (
        <Banner>
          {stored
            ? `${stored.author} has changed this card meanwhile. Theirs is below.`
            : "Someone has removed this card meanwhile."}
        </Banner>
      )}
      <div class="row">
        <Button primary type="submit">
          {clash ? "Save mine anyway" : "Save the card"}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </form>
  );
}
