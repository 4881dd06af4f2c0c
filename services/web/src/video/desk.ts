import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Change, Editing, type Item, ItemSchema } from "v1/editing";
import { Library } from "v1/library";
import { type Occurrence, Search } from "v1/search";
import type { Annotation, Keyframe, Outline, Playback, Shot, Video } from "v1/video";
import { all, call } from "../api/client";
import { attempt } from "../shell/notices";
import { holds, overlap, placeAt, type Span } from "../time/spans";
import { Timecode } from "../time/timecode";
import { Transport } from "./transport";

export type NewItem = MessageInitShape<typeof ItemSchema>;

export interface Edit {
  put?: NewItem[];
  remove?: Item[];
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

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
  readonly changes = signal<Change[]>([]);
  readonly replaced = signal("");
  /** The box that is being drawn, in shares of the picture. */
  readonly box = signal<Box>();
  private saving: Promise<unknown> = Promise.resolve();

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

  async load(): Promise<void> {
    const video = this.id;
    await Promise.all([
      call(Library.method.getPlayback, { video }).then(into(this.playback)),
      all(
        (paging) => call(Library.method.listAnnotations, { video, ...paging }),
        (page) => page.annotations,
      ).then(into(this.annotations)),
      all(
        (paging) => call(Search.method.listOccurrences, { video, ...paging }),
        (page) => page.occurrences,
      ).then(into(this.occurrences)),
      this.inTurn(() => this.loadEdits(true)),
    ]);
  }

  /** Takes in what others have changed. */
  async catchUp(): Promise<void> {
    const { changes } = await call(Editing.method.listChanges, { video: this.id, pageSize: 1 });
    if (changes[0]?.number !== this.changes.peek()[0]?.number) await this.inTurn(() => this.loadEdits(false));
  }

  /** Changes are made one after another, so `edit` sees the outcome of the last. Resolves to whether it was saved. */
  change(summary: string, edit: () => Edit): Promise<boolean> {
    return this.save(async () => {
      const { put = [], remove = [] } = edit();
      const said = [...summary].slice(0, 200).join("");
      if (put.length + remove.length)
        await call(Editing.method.changeEdits, { video: this.id, summary: said, put, remove });
    });
  }

  save(action: () => Promise<unknown>): Promise<boolean> {
    return this.inTurn(async () => {
      const saved = await attempt(action);
      await attempt(() => this.loadEdits(false));
      return saved;
    });
  }

  private inTurn<T>(action: () => Promise<T>): Promise<T> {
    const result = this.saving.then(action);
    this.saving = result.catch(() => {});
    return result;
  }

  private async loadEdits(everything: boolean): Promise<void> {
    const video = this.id;
    const { changes } = await call(Editing.method.listChanges, { video }); // first, so that none is missed
    const { items, replacedVideoId } = await call(Editing.method.getEdits, { video });
    const revisions = (of: Item[], kind: string) =>
      `${of.filter((item) => item.kind.case === kind).map((item) => item.id + item.revision)}`;
    const recut = everything || revisions(items, "shot") !== revisions(this.items.peek(), "shot");
    const automatic = everything || !revisions(items, "chapter");
    const [shots, outline] = await Promise.all([
      recut
        ? all(
            (paging) => call(Library.method.listShots, { video, ...paging }),
            (page) => page.shots,
          )
        : this.shots.peek(),
      automatic ? call(Library.method.getOutline, { video }) : this.outline.peek(),
    ]);
    batch(() => {
      this.changes.value = changes;
      this.items.value = items;
      this.replaced.value = replacedVideoId;
      this.shots.value = shots;
      this.outline.value = outline;
    });
  }
}

const into =
  <T>(target: { value: T }) =>
  (value: T) => {
    target.value = value;
  };

export const DeskContext = createContext<Desk>(undefined as never);
export const useDesk = () => useContext(DeskContext);
