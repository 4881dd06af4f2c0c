import { signal } from "@preact/signals";
import { clamp, type Span } from "../../time/spans";

/** The part of a video that the timeline shows. */
export class Viewport {
  readonly span;

  constructor(
    public duration: number,
    private readonly shortest: number,
  ) {
    this.span = signal<Span>({ start: 0, end: duration });
  }

  get length(): number {
    return this.span.value.end - this.span.value.start;
  }

  /** Takes in a recording's new length. A view of all of it stays so. */
  grow(duration: number): void {
    const showsAll = this.length >= this.duration - 1e-6;
    this.duration = duration;
    this.show(this.span.value.start, showsAll ? duration : Math.min(this.length, duration));
  }

  /** How far across a time is, from 0 to 1. */
  share(time: number): number {
    return (time - this.span.value.start) / this.length;
  }

  time(share: number): number {
    return this.span.value.start + share * this.length;
  }

  show(start: number, length = this.length): void {
    const first = clamp(start, 0, this.duration - length);
    this.span.value = { start: first, end: first + length };
  }

  /** The time `about` stays where it is. */
  zoom(factor: number, about: number): void {
    const length = Math.min(Math.max(this.length / factor, this.shortest), this.duration);
    this.show(about - clamp(this.share(about), 0, 1) * length, length);
  }

  reveal(time: number): void {
    if (this.share(time) < 0 || this.share(time) > 1) this.show(time - 0.1 * this.length);
  }
}
