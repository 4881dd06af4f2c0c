import type { MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { Order, type SearchRequestSchema, Unit } from "v1/search";
import { presenceOf } from "../people/address";
import { go, remembered, route } from "../shell/route";
import { pictureOf } from "./picture";

/** All of a search is in its address. A picture, and marks once there are many, are on the server under an id. */
export interface Question {
  q: string;
  like: string;
  picture: string;
  by: string;
  in: string;
  from: string;
  to: string;
  lasting: string;
  named: string;
  folder: string;
  size: string;
  movement: string;
  /** Set to find only what may be used. */
  usable: string;
  language: string[];
  person: string[];
  /** How those people must be there; see PRESENCES. */
  presence: string;
  mention: string[];
  sound: string[];
  tag: string[];
  /** Each is NAME=VALUE. */
  field: string[];
  sort: string;
  /** Set to show each use of the same footage as a hit of its own. */
  apart: string;
  all: string;
  teach: string;
  kind: string;
  marks: Mark[];
}

export interface Mark {
  video: string;
  start: number;
  end: number;
  right: boolean;
}

const SUBJECT = ["q", "like", "picture"] as const;
const FILTERS = ["from", "to", "lasting", "named", "folder", "size", "movement", "usable"] as const;
/** The filters that may have several values, all of which a hit must have. */
export const LISTS = ["language", "person", "mention", "sound", "tag", "field"] as const;
const NAMES = ["person", "mention", "sound"] as const;
const SEARCHED = [...SUBJECT, "by", "in", ...FILTERS, "presence", "sort", "apart"] as const;
const FIELDS = [...SEARCHED, "all", "teach", "kind"] as const;
const UNITS: Record<string, Unit> = { scene: Unit.SCENE, video: Unit.VIDEO };
const ORDERS: Record<string, Order> = { newest: Order.NEWEST, oldest: Order.OLDEST };

/** The words in the search box, if they have been typed since the address last changed. */
export const typedWords = signal<string>();
route.subscribe(() => {
  typedWords.value = undefined;
});

/** Marks that the server keeps under an id. The history entry has them too, so that they are at hand. */
export interface SavedMarks {
  id: string;
  marks: Mark[];
}

/** Returns the marks that the address names by their id, if the history entry has them. */
export function savedMarks(): Mark[] | undefined {
  const saved = remembered<SavedMarks>("marks");
  return saved?.id === route.value.searchParams.get("marks") ? saved.marks : undefined;
}

export function currentQuestion(): Question {
  const { searchParams } = route.value;
  const listed = searchParams.getAll("mark").map((mark) => {
    const [verdict, video = "", start, end] = mark.split("_");
    return { video, start: Number(start), end: Number(end), right: verdict === "right" };
  });
  const whole = listed.filter(({ end }) => Number.isFinite(end)); // The address may have been cut short.
  const fields = Object.fromEntries(FIELDS.map((name) => [name, searchParams.get(name) ?? ""]));
  const lists = Object.fromEntries(LISTS.map((name) => [name, [...new Set(searchParams.getAll(name))]]));
  return { ...fields, ...lists, marks: savedMarks() ?? whole } as Question;
}

/** Returns a search's address. The search page shortens one that has many marks. */
export function searchUrl(question: Partial<Question>): string {
  const query = new URLSearchParams(FIELDS.flatMap((name) => (question[name] ? [[name, question[name]]] : [])));
  for (const name of LISTS) {
    for (const value of question[name] ?? []) query.append(name, value);
  }
  for (const { right, video, start, end } of question.marks ?? []) {
    query.append("mark", [right ? "right" : "wrong", video, start.toFixed(3), end.toFixed(3)].join("_"));
  }
  return query.size ? `/?${query}` : "/";
}

/**
 * Searches, even if nothing has changed. A change of what is searched for takes along the words in the box, and starts
 * again from the first true matches. Marks belong to their subject, unless they are being gathered for a detector.
 */
export function ask(change: Partial<Question>): void {
  const old = currentQuestion();
  const startsAgain = [...SEARCHED, ...LISTS].some((name) => name in change);
  const question = { ...old, ...(startsAgain && { q: typedWords.peek() ?? old.q, all: "" }), ...change };
  const isNew = !hasSameSubject(question, old);
  if (isNew && !old.teach) question.marks = change.marks ?? [];
  if (!isRanked(question)) question.tag = []; // Whole videos have no tags.
  go(searchUrl(question), {
    replace: !isNew && isAsked(question) === isAsked(old),
    values: startsAgain ? { shown: undefined } : {},
  });
}

/** Whether it has words or a picture. With filters alone, each video that passes is a hit. */
export const hasSubject = (question: Question) => SUBJECT.some((name) => question[name].trim());
export const hasSameSubject = (a: Question, b: Question) => SUBJECT.every((name) => a[name] === b[name]);
/** Whether its hits are ranges of videos, which they are for a person, a sound, a shot size or a movement too. */
export const isRanked = (question: Question) =>
  hasSubject(question) || NAMES.some((name) => question[name].length) || Boolean(question.size || question.movement);
export const isAsked = (question: Question) =>
  hasSubject(question) || FILTERS.some((name) => question[name].trim()) || LISTS.some((name) => question[name].length);

/** Returns the name and the value of a field's filter. */
export function splitField(pair: string): [string, string] {
  const [name = "", ...value] = pair.split("=");
  return [name, value.join("=")];
}

export function labelOf({ video, start, end, right }: Mark) {
  return { video, start: start.toFixed(3), end: end.toFixed(3), absent: !right };
}

export async function requestOf(question: Question): Promise<MessageInitShape<typeof SearchRequestSchema>> {
  const [minDuration, maxDuration] = question.lasting.split("-").map((edge) => Number(edge) || undefined);
  const { from: fromDate, to: toDate, named: name, folder, language: languages } = question;
  const fields = Object.fromEntries(question.field.map(splitField));
  const rankAll = Boolean(question.all || question.teach);
  return {
    query: question.q.trim() ? { case: "text", value: question.q } : undefined,
    image: await pictureOf(question),
    marks: hasSubject(question) ? question.marks.map(labelOf) : [],
    sources: question.in ? question.in.split(",") : [],
    by: UNITS[question.by] ?? Unit.SHOT,
    filter: {
      fromDate,
      toDate,
      name,
      folder,
      minDuration,
      maxDuration,
      languages,
      fields,
      usable: Boolean(question.usable),
    },
    shotSizes: question.size ? [question.size] : [],
    movements: question.movement ? [question.movement] : [],
    people: question.person,
    ...presenceOf(question.person.length ? question.presence : ""),
    mentions: question.mention,
    sounds: question.sound,
    tags: question.tag,
    order: ORDERS[question.sort],
    groupCopies: !(question.apart || rankAll || question.by === "video"),
    rankAll,
  };
}
