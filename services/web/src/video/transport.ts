import { signal } from "@preact/signals";
import { clamp, type Span } from "../time/spans";
import type { Timecode } from "../time/timecode";

const FASTEST = 8;
const LIVE_DELAY_SECONDS = 5;

/** The player's state and controls. It works with no element too, for a video that only has keyframes. */
export class Transport {
  /** When the frame on screen starts. */
  readonly time = signal(0);
  /** Below 0 it plays backwards. */
  readonly speed = signal(0);
  readonly markIn = signal<number>();
  /** The end of the last frame that is marked. */
  readonly markOut = signal<number>();
  readonly muted = signal(false);
  /** The place of the sound track that is heard, in the playback's list. The first is the video's own. */
  readonly soundTrack = signal(0);
  element: HTMLVideoElement | null = null;
  private stopAt = Number.POSITIVE_INFINITY;

  private readonly length;

  constructor(
    readonly timecode: Timecode,
    duration: number,
  ) {
    this.length = signal(duration);
  }

  /** It rises while the video is being recorded. */
  get duration(): number {
    return this.length.value;
  }

  set duration(seconds: number) {
    this.length.value = seconds;
  }

  get frame(): number {
    return 1 / this.timecode.rate;
  }

  /** What is marked; a missing mark is that end of the video. */
  get marked(): Span | undefined {
    const [start, end] = [this.markIn.value, this.markOut.value];
    return start === undefined && end === undefined ? undefined : { start: start ?? 0, end: end ?? this.duration };
  }

  readonly attach = (element: HTMLVideoElement | null): void => {
    this.element = element;
    if (!element) return;
    const onFrame = (_: number, { mediaTime }: VideoFrameCallbackMetadata) => {
      if (this.speed.peek() > 0 && !element.seeking) this.time.value = mediaTime;
      if (this.speed.peek() > 0 && this.time.peek() > this.stopAt - 1.5 * this.frame) this.toEnd(this.stopAt);
      element.requestVideoFrameCallback(onFrame);
    };
    element.requestVideoFrameCallback(onFrame);
    element.onended = () => this.toEnd(this.duration);
    element.onloadedmetadata = () => {
      this.seek(this.time.peek());
      if (this.speed.peek() > 0) element.play().catch(() => this.show()); // A recording's proxy has taken over.
    };
  };

  seek(time: number): void {
    this.stopAt = Number.POSITIVE_INFINITY;
    this.time.value = clamp(this.timecode.onAFrame(time), 0, this.timecode.onAFrame(this.duration - this.frame));
    // Aimed well inside the frame, since browsers round the time that they are given.
    if (this.element) this.element.currentTime = this.time.peek() + 0.4 * this.frame;
  }

  /** Stops on the frame at that time. */
  show(time = this.time.peek()): void {
    this.speed.value = 0;
    this.element?.pause();
    this.seek(time);
  }

  /** Stops on the last frame before that time. */
  toEnd(end: number): void {
    this.show(end - this.frame);
  }

  step(frames: number): void {
    this.show(this.time.peek() + frames * this.frame);
  }

  toggle(): void {
    if (this.speed.peek()) this.show();
    else this.shuttle(1);
  }

  /** Each call in the same direction doubles the speed. */
  shuttle(direction: 1 | -1): void {
    const [element, before] = [this.element, this.speed.peek()];
    if (!element) return;
    this.speed.value = before * direction > 0 ? clamp(2 * before, -FASTEST, FASTEST) : direction;
    if (direction < 0) {
      element.pause();
      if (before >= 0) this.rewind(this.time.peek(), performance.now());
      return;
    }
    if (this.time.peek() > this.duration - 1.5 * this.frame) this.seek(0);
    element.playbackRate = this.speed.peek();
    element.play().catch(() => {}); // It was paused again before it began.
  }

  play({ start, end }: Span): void {
    this.show(Math.max(start, 0));
    this.shuttle(1);
    this.stopAt = end;
  }

  /** Plays a recording from near its end, with enough in hand not to stall. */
  playLive(): void {
    this.play({ start: this.duration - LIVE_DELAY_SECONDS, end: Number.POSITIVE_INFINITY });
    this.speed.value = 1; // If there is no element yet, it plays when there is.
  }

  mark({ start, end }: Partial<Span>): void {
    if (start !== undefined && start >= (this.markOut.peek() ?? this.duration)) this.markOut.value = undefined;
    if (end !== undefined && end <= (this.markIn.peek() ?? 0)) this.markIn.value = undefined;
    if (start !== undefined) this.markIn.value = start;
    if (end !== undefined) this.markOut.value = Math.min(end, this.duration);
  }

  clearMarks(): void {
    this.markIn.value = this.markOut.value = undefined;
  }

  /** Browsers cannot play backwards, so it seeks as fast as they can. */
  private rewind(from: number, since: number): void {
    requestAnimationFrame((now) => {
      if (this.speed.peek() >= 0 || !this.element) return;
      const reached = from + (this.speed.peek() * Math.max(now - since, 0)) / 1000;
      if (reached <= 0) return this.show(0);
      if (!this.element.seeking) this.seek(reached);
      this.rewind(reached, now);
    });
  }
}
