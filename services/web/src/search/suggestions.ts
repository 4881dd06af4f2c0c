import { Concepts } from "v1/concepts";
import { DetectorKind } from "v1/detectors";
import { all, call } from "../api/client";
import { detectorQuery, listDetectors } from "../detectors/names";
import { folded } from "../ui/words";

export interface Term {
  name: string;
  group: string;
  query: string;
  /** Its name and synonyms, folded. */
  names: string[];
}

const MOST = 7;

/** The library's own come first. */
export async function loadTerms(): Promise<Term[]> {
  const [concepts, events, objects] = await Promise.all([
    all(
      (paging) => call(Concepts.method.listConcepts, paging),
      (page) => page.concepts,
    ),
    listDetectors(DetectorKind.EVENT),
    listDetectors(DetectorKind.OBJECT),
  ]);
  const saved = [...events, ...objects].map(({ name, kind }) => ({
    name,
    group: kind === DetectorKind.EVENT ? "your event" : "your object",
    query: detectorQuery({ kind, name }),
    names: [folded(name)],
  }));
  const known = concepts
    .toSorted((a, b) => b.version - a.version)
    .map(({ name, group, version, synonyms }) => ({
      name,
      group: version ? "your detector" : group,
      query: version ? detectorQuery({ kind: DetectorKind.CONCEPT, name }) : name,
      names: [name, ...synonyms].map(folded),
    }));
  return [...saved, ...known];
}

export function suggest(terms: Term[], typed: string): Term[] {
  const start = folded(typed.trim());
  if (start.length < 2) return [];
  const leading = terms.filter((term) => term.names[0]?.startsWith(start));
  const others = terms.filter((term) => term.names.some((name) => ` ${name}`.includes(` ${start}`)));
  return [...new Set([...leading, ...others])].slice(0, MOST);
}
