/** A card as the fields of a draft: its title, its thumbnail, and each row's key and value. */
import { create } from "@bufbuild/protobuf";
import { type Card, type Card_Field, CardSchema, type Item, type Suggestion } from "v1/editing";
import type { Draft } from "../../ui/draft";
import { type Desk, newId } from "../desk";
import { itemDraft } from "../items";
import { thumbnailIn, thumbnailText } from "../StillPicker";

/** Where a text came from. It goes with the text in the draft, so a text that is retyped has none. */
type Origin = Pick<Card_Field, "chosen"> & { isFact?: boolean };

const ALSO: Record<string, string> = { Occupation: "Role", Inception: "Made" }; // as the templates call them
const REMOVED = "removed"; // It goes with the emptied key of a saved row.

export const cardOf = (item: Item) => item.kind.value as Card;
export const keyName = (row: string) => `key ${row}`;
export const valueName = (row: string) => `value ${row}`;

const factsOf = (chosen: Suggestion) => [{ key: "About", value: chosen.description }, ...chosen.facts];

/** Returns a card's fields by what identifies each to the server: its id, or else its key, numbered if that is taken. */
function rowsOf(card: Card): Map<string, Card_Field> {
  const rows = new Map<string, Card_Field>();
  for (const field of card.fields) {
    const name = field.id || field.key;
    let row = name;
    for (let number = 1; rows.has(row); number++) row = `${name}#${number}`;
    rows.set(row, field);
  }
  return rows;
}

export class CardFields {
  readonly draft: Draft;

  /** `now` gives the card as it is saved, as it was begun, or as it was last seen if it has gone. */
  constructor(
    desk: Desk,
    private readonly now: () => Item,
    /** The rows that this form has added, in order. Each stays while it is empty. */
    private readonly added: Set<string>,
  ) {
    this.draft = itemDraft(desk, "Cards", now, (item) => {
      const card = cardOf(item);
      const texts: Record<string, string> = { title: card.title, thumbnail: thumbnailText(desk, card.thumbnail) };
      for (const [row, { key, value }] of rowsOf(card)) {
        texts[keyName(row)] = key;
        texts[valueName(row)] = value;
      }
      return texts;
    });
  }

  /** The rows that the form shows. One that was removed comes back if a colleague has changed it. */
  get rows(): string[] {
    const { draft } = this;
    const typed = Object.keys(draft.fields).flatMap((name) => /^(?:key|value) (.*)/s.exec(name)?.[1] ?? []);
    const isShown = (row: string) =>
      draft.fields[keyName(row)]?.extra !== REMOVED ||
      [keyName(row), valueName(row)].some((name) => draft.hasConflict(name));
    return [...new Set([...this.savedRows.keys(), ...this.added, ...typed])].filter(isShown);
  }

  /** Returns a row's key. If a colleague has removed the row, it is the one that its value was typed under. */
  key(row: string): string {
    const isKnown = this.savedRows.has(row) || this.added.has(row) || keyName(row) in this.draft.fields;
    return isKnown ? this.draft.text(keyName(row)) : (this.draft.fields[valueName(row)]?.label ?? "");
  }

  origin(row: string): Origin {
    const typed = this.draft.fields[valueName(row)];
    if (typed) return (typed.extra as Origin) ?? {};
    const { chosen, isFact, value } = this.savedRows.get(row) ?? {};
    const lookedUp = cardOf(this.now()).chosen; // Cards from 0.1.0 do not mark their facts.
    const isOldFact = Boolean(value && lookedUp && factsOf(lookedUp).some((fact) => fact.value === value));
    return { chosen, isFact: isFact || isOldFact };
  }

  addRow(): string {
    const row = newId();
    this.added.add(row);
    return row;
  }

  removeRow(row: string): void {
    this.draft.type(valueName(row), this.key(row), "");
    this.draft.type(keyName(row), "Key", "", this.savedRows.has(row) ? REMOVED : undefined);
    this.added.delete(row);
  }

  takeValue(row: string, chosen: Suggestion): void {
    this.draft.type(valueName(row), this.key(row), chosen.title, { chosen });
  }

  /** Takes a suggestion's title, and its facts in place of an earlier one's. What a person typed stays. */
  takeTitle(chosen: Suggestion, templateKeys: string[]): void {
    const { draft } = this;
    const [nameKey] = templateKeys;
    const isGuessedName = (row: string) => this.key(row) === nameKey && this.origin(row).chosen?.provider === "found";
    const replaced = this.rows.filter((row) => this.origin(row).isFact || isGuessedName(row));
    for (const row of replaced) draft.type(valueName(row), this.key(row), "");

    draft.type("title", "Title", chosen.title.slice(0, 1000), { chosen });
    const facts = [...(nameKey ? [{ key: nameKey, value: chosen.title }] : []), ...factsOf(chosen)];
    for (const { key, value } of facts.filter((fact) => fact.value)) {
      const names = [key, ALSO[key]].map((name) => name?.toLowerCase());
      let row = this.rows.find((one) => names.includes(this.key(one).toLowerCase()));
      if (row === undefined) {
        row = this.addRow();
        draft.type(keyName(row), "Key", key);
      }
      if (!draft.text(valueName(row))) draft.type(valueName(row), this.key(row), value, { isFact: true });
    }
    for (const row of replaced) {
      if (!draft.text(valueName(row)) && !templateKeys.includes(this.key(row))) this.removeRow(row);
    }
  }

  /** Returns the card as it is to be saved. */
  card(): Card {
    const { draft } = this;
    const saved = cardOf(this.now());
    const typedTitle = draft.fields.title;
    const fields = this.rows.map((row) => ({
      id: row,
      key: this.key(row),
      value: draft.text(valueName(row)),
      ...this.origin(row),
    }));
    return create(CardSchema, {
      title: draft.text("title"),
      chosen: typedTitle ? (typedTitle.extra as Origin | undefined)?.chosen : saved.chosen,
      template: saved.template,
      thumbnail: thumbnailIn(draft, saved.thumbnail),
      fields: fields.filter(({ key, value }) => key || value),
    });
  }

  private get savedRows(): Map<string, Card_Field> {
    return rowsOf(cardOf(this.now()));
  }
}
