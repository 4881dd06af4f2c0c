/** How detectors are named: to people, in addresses and in queries. */
import { type Detector, DetectorKind, Detectors } from "v1/detectors";
import { all, call } from "../api/client";

/** Each kind has its own names, so it takes both to say which detector is meant. */
export interface Named {
  kind: DetectorKind;
  name: string;
}

const KINDS = [DetectorKind.CONCEPT, DetectorKind.EVENT, DetectorKind.OBJECT];
const NAMED_QUERY = /^(concept|event|object):\s*(?:"((?:[^"]|"")*)"|“([^”]*)”|([^"“]+))$/i;
const OPERATOR = /\s(AND|OR|NOT|THEN)\s/;

export const kindWord = (kind: DetectorKind) => DetectorKind[kind].toLowerCase();
export const kindCalled = (word: string) => KINDS.find((kind) => kindWord(kind) === word) ?? DetectorKind.CONCEPT;

/** The same for two spellings of one name. */
export const keyOf = ({ kind, name }: Named) =>
  `${kind} ${name.normalize("NFKC").toUpperCase().trim().replace(/\s+/g, " ")}`;

/** Returns the query that searches with a detector. Within the quotes, a double quote is written twice. */
export const detectorQuery = ({ kind, name }: Named) => `${kindWord(kind)}:"${name.replaceAll('"', '""')}"`;

/** Returns what a query names, if it is nothing but a kind and a name. */
export function namedIn(query: string): Named | undefined {
  const [, word, quoted, curlyQuoted, bare] = NAMED_QUERY.exec(query.trim()) ?? [];
  if (!word || (bare && OPERATOR.test(bare))) return undefined;
  return { kind: kindCalled(word.toLowerCase()), name: quoted?.replaceAll('""', '"') ?? curlyQuoted ?? bare ?? "" };
}

export function listDetectors(kind: DetectorKind, options: { name?: string; allVersions?: boolean } = {}) {
  return all(
    (paging) => call(Detectors.method.listDetectors, { kind, ...options, ...paging }),
    (page) => page.detectors,
  );
}

/** One detector's versions, newest first. */
export type Versions = [Detector, ...Detector[]];

/** Returns the versions of every detector, by its key. */
export async function loadVersions(): Promise<Map<string, Versions>> {
  const byKind = await Promise.all(KINDS.map((kind) => listDetectors(kind, { allVersions: true })));
  return Map.groupBy(byKind.flat(), keyOf) as Map<string, Versions>;
}
