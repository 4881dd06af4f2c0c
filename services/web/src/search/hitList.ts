import { batch, signal } from "@preact/signals";
import { type FacetCounts, type Hit, type RecordHit, Search } from "v1/search";
import { call } from "../api/client";
import { onSignOut } from "../api/session";
import { type Question, requestOf } from "./question";

export const PAGE_SIZE = 24;
const MAX_PAGE_SIZE = 1000; // the server's limit
const MAX_KEPT_LISTS = 20;

/** The hits of one search, as far as they have been fetched. A hit never leaves the list or moves in it. */
export class HitList {
  readonly hits = signal<Hit[]>([]);
  readonly warnings = signal<string[]>([]);
  readonly facets = signal<FacetCounts>();
  /** The best of the records with no media that have the words, and how many there are. */
  readonly records = signal<{ best: RecordHit[]; count: number }>();
  readonly isComplete = signal(false);
  readonly loading = signal(false);
  readonly error = signal<Error>();
  private pageToken = "";
  private fetching: Promise<void> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly question: Question,
  ) {}

  /** Fetches pages until it has so many hits, or all that there are. A failure ends up in `error`. */
  reach(count: number): Promise<void> {
    this.fetching = this.fetching.then(() => this.fetchUpTo(count));
    return this.fetching;
  }

  /** Returns a hit with the range that the user asked to see, which for whole videos is more than the best shot. */
  shown(hit: Hit): Hit {
    if (this.question.by !== "video") return hit;
    return { ...hit, start: 0, end: hit.videoDuration, timecode: hit.videoTimecode };
  }

  private async fetchUpTo(count: number): Promise<void> {
    this.error.value = undefined;
    try {
      while (this.hits.peek().length < count && !this.isComplete.peek()) {
        this.loading.value = true;
        await this.fetchPage(Math.min(Math.max(count - this.hits.peek().length, PAGE_SIZE), MAX_PAGE_SIZE));
      }
    } catch (error) {
      this.error.value = error as Error;
    }
    this.loading.value = false;
  }

  private async fetchPage(pageSize: number): Promise<void> {
    const request = await requestOf(this.question);
    const page = await call(Search.method.search, {
      ...request,
      withFacets: true,
      pageSize,
      pageToken: this.pageToken,
    });
    this.pageToken = page.nextPageToken;
    batch(() => {
      this.hits.value = [...this.hits.peek(), ...page.hits];
      this.warnings.value = [...new Set([...this.warnings.peek(), ...page.warnings])];
      this.facets.value = this.facets.peek() ?? page.facets; // Only the first page has them.
      if (page.records.length) this.records.value = { best: page.records, count: page.recordCount };
      this.isComplete.value = !page.nextPageToken;
    });
  }
}

const lists = new Map<string, HitList>();
onSignOut(() => lists.clear());

/** Returns the list of one visit to a search's address. It starts empty on a new visit, and after a reload. */
export function hitListFor(visit: string, question: Question): HitList {
  const list = lists.get(visit) ?? new HitList(visit, question);
  lists.delete(visit);
  lists.set(visit, list);
  for (const oldest of [...lists.keys()].slice(0, -MAX_KEPT_LISTS)) lists.delete(oldest);
  return list;
}

/** Returns what tells a hit from the others of its search. */
export const hitKey = (hit: Hit) => `${hit.videoId} ${hit.start} ${hit.end} ${hit.sources[0]}`;
