import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Card, type CardSchema, type Item, ItemSchema } from "v1/editing";
import { canEdit, session } from "../../api/session";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Thumb } from "../../ui/Thumb";
import { when } from "../../ui/words";
import { newId, useDesk } from "../desk";
import { useDraft } from "../useDraft";
import { CardForm } from "./CardForm";
import { Found } from "./Found";
import { namesIn, prefilled } from "./names";

const cardOf = (item: Item) => item.kind.value as Card;

function CardView({ item, onEdit }: { item: Item; onEdit?: () => void }) {
  const desk = useDesk();
  const { title, fields, thumbnail, template } = cardOf(item);
  const remove = () => desk.change(`Removed the card “${title}”`, () => ({ remove: [item] }));
  return (
    <li class="card">
      <div class="entry">
        <Thumb keyframe={desk.still(item, thumbnail)?.name} />
        <div class="grow">
          <h2>{title}</h2>
          <p class="quiet small">{[template, item.author, when(item.time)].filter(Boolean).join(" · ")}</p>
        </div>
      </div>
      <div class="padded stack">
        <dl class="pairs small">
          {fields
            .filter(({ value }) => value)
            .map((field) => (
              <div key={field}>
                <dt>{field.key}</dt>
                <dd>{field.value}</dd>
              </div>
            ))}
        </dl>
        <div class="row">
          <Button icon="play" onClick={() => desk.transport.show(item.start)}>
            {desk.transport.timecode.at(item.start)}
          </Button>
          <span class="grow" />
          {onEdit && <Button onClick={onEdit}>Edit</Button>}
          {onEdit && <Button icon="trash" label={`Remove ${title}`} onClick={remove} />}
        </div>
      </div>
    </li>
  );
}

export function Cards() {
  const desk = useDesk();
  const [draft, setDraft] = useDraft<Item>(`card ${desk.id}`);
  const [cards, span] = [desk.itemsOf("card"), desk.subject];
  const editable = canEdit.value && !draft;
  const begin = (value: MessageInitShape<typeof CardSchema>) =>
    setDraft(create(ItemSchema, { id: newId(), ...span, kind: { case: "card", value } }));
  const fromTemplate = (template: string, keys: string[]) => {
    const fields = prefilled(keys, namesIn(desk, span));
    begin({ template, fields, title: fields[0]?.value });
  };
  return (
    <div class="scroller padded stack">
      {draft && <CardForm item={draft} card={cardOf(draft)} onChange={setDraft} onClose={() => setDraft(undefined)} />}
      {editable && (
        <>
          <fieldset class="field">
            <legend>New card for this chapter</legend>
            <div class="row wrap">
              {session.value?.templates.map(({ name, keys }) => (
                <Button key={name} onClick={() => fromTemplate(name, keys)}>
                  {name}
                </Button>
              ))}
              <Button onClick={() => begin({ fields: [{}] })}>Blank</Button>
            </div>
          </fieldset>
          <Found span={span} onPick={(chosen) => begin({ title: chosen.title, chosen, fields: [{}] })} />
        </>
      )}
      {cards.length === 0 && !draft && (
        <Empty icon="card" title="No cards yet">
          <p>A card gives the facts on a person, a place or an object, and can be searched for.</p>
        </Empty>
      )}
      <ul class="stack" aria-label="Cards">
        {cards
          .filter(({ id, revision }) => id !== draft?.id || revision !== draft.revision)
          .map((item) => (
            <CardView key={item.id} item={item} onEdit={editable ? () => setDraft(item) : undefined} />
          ))}
      </ul>
    </div>
  );
}
