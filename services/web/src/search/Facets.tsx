/** Counts of a search's matches, each of which narrows it in one click. */
import { useState } from "preact/hooks";
import { type Facet, type FacetCounts, type FacetValue, Unit } from "v1/search";
import { Icon } from "../ui/Icon";
import { count, fileName } from "../ui/words";
import { ask, LISTS, type Question, splitField } from "./question";

type List = (typeof LISTS)[number];

const FIRST_VALUES = 6; // of a facet that has not been opened out
const TITLES: Record<string, string> = {
  date: "Date",
  folder: "Folder",
  language: "Language",
  person: "Person",
  mention: "Spoken of",
  sound: "Sound",
  concept: "Concept",
};
const LIST_OF: Record<string, List> = {
  language: "language",
  person: "person",
  mention: "mention",
  sound: "sound",
  concept: "tag",
  field: "field",
};
const PREPOSITIONS = { person: "with", mention: "about", sound: "hearing", tag: "showing" };
const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

function languageName(code: string): string {
  try {
    return LANGUAGE_NAMES.of(code) ?? code;
  } catch {
    return code; // An address may hold anything.
  }
}

function labelOf({ kind }: Facet, { value }: FacetValue): string {
  if (kind === "language") return languageName(value);
  return kind === "folder" ? fileName(value.slice(0, -1)) || value : value;
}

const without = (question: Question, list: List, entry: string) => ({
  [list]: question[list].filter((other) => other !== entry),
});

/** Returns whether a search is narrowed to a value, and the change that narrows it or takes that back. */
function toggled(question: Question, facet: Facet, { value, narrowing }: FacetValue): [boolean, Partial<Question>] {
  const list = LIST_OF[facet.kind];
  if (list) {
    const entry = facet.field ? `${facet.field}=${value}` : value;
    if (question[list].includes(entry)) return [true, without(question, list, entry)];
    const by = narrowing?.by === Unit.VIDEO ? "video" : question.by;
    return [false, { [list]: [...question[list], entry], by }];
  }
  if (facet.kind === "folder") return question.folder === value ? [true, { folder: "" }] : [false, { folder: value }];
  const { fromDate: from = "", toDate: to = "" } = narrowing?.filter ?? {};
  return question.from === from && question.to === to ? [true, { from: "", to: "" }] : [false, { from, to }];
}

function FacetValues({ facet, question }: { facet: Facet; question: Question }) {
  const [isOpen, setOpen] = useState(false);
  const values = isOpen ? facet.values : facet.values.slice(0, FIRST_VALUES);
  return (
    <fieldset>
      <legend class="clipped">{facet.field || TITLES[facet.kind]}</legend>
      {values.map((value) => {
        const [isChosen, change] = toggled(question, facet, value);
        return (
          <button
            key={value.value}
            type="button"
            title={value.value}
            aria-pressed={isChosen}
            onClick={() => ask({ ...change, q: question.q })}
          >
            <span class="grow clipped">{labelOf(facet, value)}</span>{" "}
            <span class="quiet">{value.count.toLocaleString("en")}</span>
          </button>
        );
      })}
      {facet.values.length > FIRST_VALUES && (
        <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Fewer" : "More…"}
        </button>
      )}
      {isOpen && facet.more > 0 && <p class="quiet">and {facet.more.toLocaleString("en")} rarer</p>}
    </fieldset>
  );
}

export function Facets({ counts, question, busy }: { counts?: FacetCounts; question: Question; busy: boolean }) {
  const facets = counts?.facets.filter((facet) => facet.field || facet.kind in TITLES) ?? [];
  if (!counts || facets.length === 0) return null;
  const hits = count(counts.total, "hit");
  return (
    <aside class="facets small" aria-label="Narrow the search" aria-busy={busy}>
      <p class="quiet">
        {counts.complete ? `Counts of all ${hits}` : `Counts of only the first ${hits}. Narrowing may give more.`}
      </p>
      {facets.map((facet) => (
        <FacetValues key={`${facet.kind} ${facet.field}`} facet={facet} question={question} />
      ))}
    </aside>
  );
}

function describe(list: List, entry: string): string {
  if (list === "language") return `in ${languageName(entry)}`;
  if (list === "field") return splitField(entry).join(": ");
  return `${PREPOSITIONS[list]} ${entry}`;
}

/** The values that a search has been narrowed to, and that have no control among its filters. */
export function ChosenFacets({ question }: { question: Question }) {
  const chips = LISTS.flatMap((list) =>
    question[list].map((entry) => (
      <button
        key={`${list} ${entry}`}
        type="button"
        class="button set"
        aria-label={`Remove the filter “${describe(list, entry)}”`}
        onClick={() => ask(without(question, list, entry))}
      >
        <span class="clipped">{describe(list, entry)}</span>
        <Icon name="close" />
      </button>
    )),
  );
  return <>{chips}</>;
}
