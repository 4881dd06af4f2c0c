import { create, equals, type MessageInitShape } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Change, Editing, type Item, ItemSchema } from "v1/editing";
import { Library } from "v1/library";
import { type Occurrence, OccurrenceSchema, Search } from "v1/search";
import type { Annotation, Keyframe, Outline, Playback, Shot, Video } from "v1/video";
import { all, call, hasReason } from "../api/client";
import { momentUrl } from "../shell/route";
import { holds, overlap, placeAt, type Span } from "../time/spans";
import { Timecode } from "../time/timecode";
import { Transport } from "./transport";

export type NewItem = MessageInitShape<typeof ItemSchema>;

export interface Edit {
  put?: NewItem[];
  remove?: Item[];
  /** The automatic chapters, if the edit is to those. */
  automatic?: Item[];
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const ANSWER_TIMEOUT_MS = 15_000;
const REVISED_SECONDS = 90; // at the end of a recording, in which what has been found may still change
const FULL_LOOK_EVERY = 40;
const RESEND_DELAYS_MS = [300, 1000];

/** Gives up on a short call whose connection has gone silent. */
export const answerTimeout = () => AbortSignal.timeout(ANSWER_TIMEOUT_MS);

export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36) ?? "";

/** All that the video page knows of its video. */
export class Desk {
  readonly video;
  readonly transport;
  readonly playback = signal<Playback>();
  readonly shots = signal<Shot[]>([]);
  readonly annotations = signal<Annotation[]>([]);
  /** The annotations of events and objects again, with their pictures and moving boxes. */
  readonly occurrences = signal<Occurrence[]>([]);
  readonly outline = signal<Outline>();
  readonly items = signal<Item[]>([]);
  /** The number of the latest change that the page shows: 0 if there is none, and undefined until that is known. */
  readonly latestChange = signal<bigint>();
  /** The user's own latest change that still stands. */
  readonly nextToUndo = signal<Change>();
  readonly replaced = signal("");
  /** The box that is being drawn, in shares of the picture. */
  readonly box = signal<Box>();
  private saving: Promise<unknown> = Promise.resolve();
  private looksAtRecording = 0;
  private loadsStarted = 0;
  private loadShown = 0;
  private lastFullLoad = 0;
  /** Whether the server was still bringing the outline into line with corrections, when it was last asked. */
  private isRefreshing = false;
  private readonly newIds = new Map<string, string>();

  /** The editors' chapters; or, until there are any, the automatic ones as items that are not yet saved. */
  readonly chapters = computed<Item[]>(() => {
    const saved = this.itemsOf("chapter");
    if (saved.length || this.outline.value?.basis === "editor") return saved;
    return (this.outline.value?.chapters ?? []).map(({ start, end, title, keyframe }) =>
      create(ItemSchema, {
        ...{ id: `auto-${Math.round(1000 * start)}`, start, end },
        kind: { case: "chapter", value: { title, thumbnail: keyframe?.time } },
      }),
    );
  });
  readonly shotPlace = computed(() => placeAt(this.shots.value, this.transport.time.value));
  readonly chapter = computed(() => this.chapters.value.find((one) => holds(one, this.transport.time.value)));

  constructor(video: Video) {
    this.video = signal(video);
    this.transport = new Transport(new Timecode(video), video.duration);
  }

  get id(): string {
    return this.video.peek().id;
  }

  /** The chapter at the playhead, or else the whole video. */
  get subject(): Span {
    const { start, end } = this.chapter.value ?? { start: 0, end: this.transport.duration };
    return { start, end };
  }

  /** Returns the key of a draft in one of the panels, or with no `name` the prefix of them all. */
  draftKey(panel: string, name = ""): string {
    return `${this.id} ${panel} ${name}`;
  }

  /** Returns the address that opens one of the panels, at a moment in the video. */
  address(panel: string, time = this.transport.time.peek()): string {
    return `${momentUrl(this.id, time)}#${panel}`;
  }

  /**
   * Returns the id for a new item. It stays the same for one purpose until the page has caught up, so an action that is
   * repeated because its answer was lost makes one item.
   */
  newIdFor(purpose: string): string {
    const id = this.newIds.get(purpose) ?? newId();
    this.newIds.set(purpose, id);
    return id;
  }

  itemsOf(kind: Item["kind"]["case"]): Item[] {
    return this.items.value.filter((item) => item.kind.case === kind);
  }

  /** Those inside a span; or, if there are none, those of the shots that it touches. */
  keyframes(span: Span): Keyframe[] {
    const near = this.shots.value.filter((shot) => overlap(shot, span)).flatMap((shot) => shot.keyframes);
    const inside = near.filter(({ time }) => holds(span, time));
    return inside.length ? inside : near;
  }

  still(span: Span, time = (span.start + span.end) / 2): Keyframe | undefined {
    return this.keyframes(span).toSorted((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time))[0];
  }

  /** Takes in the video's latest state, but for its metadata. That comes with the edits, so it is never older than they. */
  follow(video: Video): void {
    this.video.value = { ...video, metadata: this.video.peek().metadata };
    this.transport.duration = video.duration;
  }

  /** Takes in the latest of a recording. Now and then it takes all of it, in case a stage has been far behind. */
  async followRecording(): Promise<void> {
    const isFull = ++this.looksAtRecording % FULL_LOOK_EVERY === 0;
    const start = isFull ? 0 : Math.max(this.transport.duration - REVISED_SECONDS, 0);
    const shown = this.loadShown;
    const [shots, annotations] = await Promise.all([this.listShots(start), this.listAnnotations(start)]);
    if (shown !== this.loadShown) return; // An edit has been taken in meanwhile.
    const revised = <T extends Span>(old: T[], latest: T[]) =>
      [...old.filter(({ end }) => end <= start), ...latest].sort((a, b) => a.start - b.start);
    batch(() => {
      this.shots.value = revised(this.shots.peek(), shots);
      this.annotations.value = revised(this.annotations.peek(), annotations);
    });
  }

  async loadPlayback(): Promise<void> {
    this.playback.value = await call(Library.method.getPlayback, { video: this.id });
  }

  /** Loads what indexing has found, and the edits. */
  async load(): Promise<void> {
    await Promise.all([
      this.loadPlayback(),
      this.listOccurrences().then(into(this.occurrences)),
      this.catchUp({ everything: true }),
    ]);
  }

  /** Takes in what anyone has changed. */
  async catchUp({ everything = false } = {}): Promise<void> {
    const { changes } = await call(Editing.method.listChanges, { video: this.id, pageSize: 1 }, answerTimeout());
    const latest = changes[0]?.number ?? 0n; // It is read before the edits, so that none is missed.
    const shown = this.latestChange.peek();
    const isBehind = shown === undefined || latest > shown || this.isRefreshing;
    if (everything || isBehind) await this.loadEdits(latest, everything);
  }

  /** Takes in the events and objects of detectors that anyone has trained or deleted. */
  async followDetectors(): Promise<void> {
    const [shown, found] = [this.occurrences.peek(), await this.listOccurrences()];
    const isShown = (occurrence: Occurrence, place: number) =>
      equals(OccurrenceSchema, occurrence, shown[place] as Occurrence);
    if (found.length === shown.length && found.every(isShown)) return;
    this.annotations.value = await this.listAnnotations();
    this.occurrences.value = found;
  }

  /** Saves an edit of the items as the page shows them. The server merges it with what others have changed since. */
  async change(summary: string, { put = [], remove = [], automatic }: Edit): Promise<void> {
    if (put.length + remove.length === 0) return;
    const request = { video: this.id, summary: [...summary].slice(0, 200).join(""), put, remove, automatic };
    await this.save((requestId) => call(Editing.method.changeEdits, { ...request, requestId }, answerTimeout()));
  }

  /**
   * Sends a change after those before it, and sends it again if no answer comes; its id makes that safe.
   * Whether or not it works, the page has caught up when this ends, unless the server is away.
   */
  save<T>(send: (requestId: string) => Promise<T>): Promise<T> {
    const requestId = newId();
    const result = this.saving.then(() =>
      resending(() => send(requestId)).finally(() => resending(() => this.catchUp())),
    );
    this.saving = result.catch(() => {});
    return result;
  }

  /** Resolves when the user's changes so far have ended. An action that waits for this cannot conflict with those. */
  async idle(): Promise<void> {
    await this.saving;
  }

  private listAnnotations(start = 0): Promise<Annotation[]> {
    return all(
      (paging) => call(Library.method.listAnnotations, { video: this.id, start, ...paging }),
      (page) => page.annotations,
    );
  }

  private listOccurrences(): Promise<Occurrence[]> {
    return all(
      (paging) => call(Search.method.listOccurrences, { video: this.id, ...paging }),
      (page) => page.occurrences,
    );
  }

  private listShots(start = 0): Promise<Shot[]> {
    return all(
      (paging) => call(Library.method.listShots, { video: this.id, start, ...paging }),
      (page) => page.shots,
    );
  }

  private async loadEdits(latest: bigint, everything: boolean): Promise<void> {
    const video = this.id;
    const load = ++this.loadsStarted;
    if (everything || this.latestChange.peek() === undefined) this.lastFullLoad = load;
    const isFull = this.lastFullLoad > this.loadShown; // This load may overtake one that was to bring everything.
    const [edits, { metadata, date, dateSource }] = await Promise.all([
      call(Editing.method.getEdits, { video }),
      call(Library.method.getVideo, { video }),
    ]);
    const revisions = (items: Item[], kind: string) =>
      `${items.filter((item) => item.kind.case === kind).map((item) => item.id + item.revision)}`;
    const shown = { items: this.items.peek(), shots: this.shots.peek(), outline: this.outline.peek() };
    const isRecut = revisions(edits.items, "shot") !== revisions(shown.items, "shot");
    const isAutomatic = !revisions(edits.items, "chapter");
    const isCorrected = revisions(edits.items, "correction") !== revisions(shown.items, "correction");
    const isRenamed = revisions(edits.items, "speaker") !== revisions(shown.items, "speaker");
    const isRechaptered = revisions(edits.items, "chapter") !== revisions(shown.items, "chapter");
    const mayHaveNewOutline = isAutomatic || isRechaptered || isCorrected || this.isRefreshing;
    const [shots, outline, annotations] = await Promise.all([
      isFull || isRecut ? this.listShots() : shown.shots,
      isFull || mayHaveNewOutline ? call(Library.method.getOutline, { video }) : shown.outline,
      isFull || isCorrected || isRenamed || this.isRefreshing ? this.listAnnotations() : undefined,
    ]);
    if (load < this.loadShown) return;
    this.loadShown = load;
    this.isRefreshing = edits.refreshing.length > 0;
    this.newIds.clear();
    batch(() => {
      this.latestChange.value = latest;
      this.nextToUndo.value = edits.nextToUndo;
      this.items.value = edits.items;
      this.replaced.value = edits.replacedVideoId;
      this.video.value = { ...this.video.peek(), metadata, date, dateSource };
      this.shots.value = shots;
      this.outline.value = outline;
      if (annotations) this.annotations.value = annotations;
    });
  }
}

async function resending<T>(send: () => Promise<T>): Promise<T> {
  for (const delay of RESEND_DELAYS_MS) {
    try {
      return await send();
    } catch (error) {
      if (!hasReason(error, "UNAVAILABLE")) throw error;
      await new Promise((wake) => setTimeout(wake, delay));
    }
  }
  return send();
}

const into =
  <T>(target: { value: T }) =>
  (value: T) => {
    target.value = value;
  };

export const DeskContext = createContext<Desk>(undefined as never);
export const useDesk = () => useContext(DeskContext);
