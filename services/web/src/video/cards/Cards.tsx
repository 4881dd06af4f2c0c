import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import { type CardSchema, type Item, ItemSchema } from "v1/editing";
import { canEdit, session } from "../../api/session";
import { Button } from "../../ui/Button";
import { confirmed } from "../../ui/confirm";
import { Empty } from "../../ui/Empty";
import { Thumb } from "../../ui/Thumb";
import { when } from "../../ui/words";
import { newId, useDesk } from "../desk";
import { itemsInDrafts } from "../items";
import { CardForm } from "./CardForm";
import { Found } from "./Found";
import { cardOf } from "./fields";
import { namesIn, prefilled } from "./names";

function CardView({ item, onEdit }: { item: Item; onEdit?: () => void }) {
  const desk = useDesk();
  const { title, fields, thumbnail, template } = cardOf(item);
  const remove = async () => {
    const text = `The card “${title}” will go, with all that it says.`;
    if (await confirmed({ title: "Remove the card?", text, confirm: "Remove it" })) {
      await desk.change(`Removed the card “${title}”`, { remove: [item] });
    }
  };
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
  const [opened, setOpened] = useState(() => itemsInDrafts(desk, "Cards")[0]);
  const [cards, span] = [desk.itemsOf("card"), desk.subject];
  const editable = canEdit.value && !opened;
  const begin = (value: MessageInitShape<typeof CardSchema>) =>
    setOpened(create(ItemSchema, { id: newId(), ...span, kind: { case: "card", value } }));
  const fromTemplate = (template: string, keys: string[]) => {
    const fields = prefilled(keys, namesIn(desk, span));
    begin({ template, fields, title: fields[0]?.value });
  };
  return (
    <div class="scroller padded stack">
      {opened && <CardForm opened={opened} onClose={() => setOpened(undefined)} />}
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
              <Button onClick={() => begin({ fields: [{ id: newId() }] })}>Blank</Button>
            </div>
          </fieldset>
          <Found span={span} onPick={(chosen) => begin({ title: chosen.title, chosen, fields: [{ id: newId() }] })} />
        </>
      )}
      {cards.length === 0 && !opened && (
        <Empty icon="card" title="No cards yet">
          <p>A card gives the facts on a person, a place or an object, and can be searched for.</p>
        </Empty>
      )}
      <ul class="stack" aria-label="Cards">
        {cards
          .filter(({ id }) => id !== opened?.id)
          .map((item) => (
            <CardView key={item.id} item={item} onEdit={editable ? () => setOpened(item) : undefined} />
          ))}
      </ul>
    </div>
  );
}
