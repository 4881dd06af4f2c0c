import { create } from "@bufbuild/protobuf";
import { type Card_Field, Card_FieldSchema, type Item, type Suggestion, SuggestionSchema } from "v1/editing";
import { overlap, type Span } from "../../time/spans";
import type { Desk } from "../desk";

const KEYS: Record<string, RegExp> = {
  person: /^(name|person|creator|artist|author|maker|speaker|presenter|guest)$/i,
  place: /^(place|location|city|town)$/i,
  organisation: /^(organi[sz]ation|company|party|institution)$/i,
};

/** The names that were found during a span, and then its keywords. A name's kind is its description. */
export function namesIn(desk: Desk, span: Span): Suggestion[] {
  const scenes = desk.outline.value?.scenes.filter((scene) => overlap(scene, span)) ?? [];
  const keywords = scenes.flatMap((scene) => scene.keywords.slice(0, 3)).map((name) => ({ name, kind: "" }));
  const every = [...scenes.flatMap((scene) => scene.entities), ...keywords];
  const distinct = every.filter(
    (one, place) => !every.slice(0, place).some(({ name }) => name.toLowerCase().includes(one.name.toLowerCase())),
  );
  return distinct.slice(0, 12).map(({ name, kind }, place) =>
    create(SuggestionSchema, {
      provider: "found",
      source: "This video",
      title: name,
      description: kind,
      rank: place + 1,
    }),
  );
}

export function prefilled(keys: string[], names: Suggestion[]): Card_Field[] {
  const left = new Set(names);
  return keys.map((key) => {
    const chosen = [...left].find(({ description }) => KEYS[description]?.test(key));
    if (chosen) left.delete(chosen);
    return create(Card_FieldSchema, { key, value: chosen?.title, chosen });
  });
}

/** Every suggestion that an item has taken up. */
export function chosenIn({ kind }: Item): Suggestion[] {
  if (kind.case === "enrichment") return [kind.value];
  return kind.case === "card" ? [kind.value, ...kind.value.fields].flatMap(({ chosen }) => chosen ?? []) : [];
}
