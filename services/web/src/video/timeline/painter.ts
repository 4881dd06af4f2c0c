import { keyframeUrl } from "../../api/client";
import type { Span } from "../../time/spans";
import type { Timecode } from "../../time/timecode";
import { type Block, GAP, RULER, type Track } from "./tracks";

const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200]; // seconds
const TICK_ROOM = 110; // pixels
const LEAST_PICTURE = 14; // pixels
const MOST_PICTURES = 600;

/** Draws only what is in view, and no more than one block to a pixel, however many there are. */
export class Painter {
  private readonly pictures = new Map<string, ImageBitmap | undefined>();
  private readonly context: CanvasRenderingContext2D;
  private wanted: string[] = [];
  private loading = 0;
  private frame = 0;
  private draw = () => {};

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly timecode: Timecode,
  ) {
    this.context = canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  paint(tracks: Track[], view: Span): void {
    this.draw = () => this.everything(tracks, view);
    this.again();
  }

  again(): void {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(this.draw);
  }

  private everything(tracks: Track[], view: Span): void {
    const { canvas, context } = this;
    const [width, ink] = [canvas.clientWidth, getComputedStyle(canvas).color];
    canvas.width = width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    const x = (time: number) =>
      Math.max(Math.min(((time - view.start) / (view.end - view.start)) * width, width + 5), -5);
    this.ruler(view, x, width, ink);
    context.font = "11px system-ui, sans-serif";
    this.wanted = [];
    let top = RULER;
    for (const { height, hue, blocks } of tracks) {
      context.fillStyle = "#80808014";
      context.fillRect(0, top, width, height);
      context.fillStyle = `oklch(0.68 0.14 ${hue} / 0.42)`;
      const shown: [Block, number, number][] = [];
      for (const block of blocks) {
        const [left, right, last] = [x(block.start), x(block.end), shown.at(-1)];
        if (right < 0 || left > width || (last && left - last[1] < 2 && right - left < 2)) continue;
        shown.push([block, left, Math.max(right - left - 1, 1)]);
        context.fillRect(left, top, Math.max(right - left - 1, 1), height);
      }
      context.fillStyle = ink;
      let covered = -Infinity; // Of blocks that overlap, only the first gets its label.
      for (const [block, left, room] of shown) {
        if (block.label && left < covered) continue;
        this.content(block, left, top, room, height);
        covered = left + room;
      }
      top += height + GAP;
    }
    this.fetchPictures();
  }

  private ruler(view: Span, x: (time: number) => number, width: number, ink: string): void {
    const { context, timecode } = this;
    const least = ((view.end - view.start) * TICK_ROOM) / width;
    const second = Math.max(Math.round(timecode.rate), 1) / timecode.rate;
    const step =
      [...[1, 5].map((frames) => frames / timecode.rate), ...TICKS.map((tick) => tick * second)].find(
        (one) => one >= least,
      ) ?? least;
    context.font = "10px ui-monospace, monospace";
    context.fillStyle = ink;
    context.globalAlpha = 0.7;
    for (let time = Math.ceil(view.start / step) * step; time < view.end; time += step) {
      context.fillRect(Math.round(x(time)), 6, 1, RULER - 9);
      context.fillText(timecode.at(time), x(time) + 5, RULER / 2 + 1);
    }
    context.globalAlpha = 1;
  }

  private content({ label, keyframe }: Block, left: number, top: number, room: number, height: number): void {
    if (keyframe && room >= LEAST_PICTURE) {
      const picture = this.pictures.get(keyframe);
      if (!this.pictures.has(keyframe)) this.wanted.push(keyframe);
      const width = picture ? (picture.width * height) / picture.height : room;
      for (let done = 0; picture && done < room; done += width) {
        const share = Math.min((room - done) / width, 1);
        const skipped = done ? 0 : (picture.width * (1 - share)) / 2;
        this.context.drawImage(
          picture,
          skipped,
          0,
          picture.width * share,
          picture.height,
          left + done,
          top,
          width * share,
          height,
        );
      }
    } else if (label && room > 28) {
      this.context.save();
      this.context.beginPath();
      this.context.rect(left, top, room - 3, height);
      this.context.clip();
      this.context.fillText(label, Math.max(left, 0) + 5, top + height / 2 + 0.5);
      this.context.restore();
    }
  }

  /** A few at a time, so that those which have been scrolled past are never asked for. */
  private fetchPictures(): void {
    for (const name of this.wanted.splice(0, 4 - this.loading)) {
      if (this.pictures.size > MOST_PICTURES) this.pictures.delete(this.pictures.keys().next().value as string);
      this.pictures.set(name, undefined);
      this.loading++;
      fetch(keyframeUrl(name), { priority: "low" })
        .then((response) => response.blob())
        .then((jpeg) => createImageBitmap(jpeg, { resizeHeight: 80, resizeQuality: "medium" }))
        .then(
          (picture) => this.pictures.set(name, picture),
          () => {},
        )
        .finally(() => {
          this.loading--;
          if (this.canvas.isConnected) this.again();
        });
    }
  }
}
