import type { Video } from "v1/video";

const two = (value: number) => String(value).padStart(2, "0");

/** A video's frames and their SMPTE labels, as the server counts them. */
export class Timecode {
  readonly rate: number;
  private readonly perSecond: number;
  private readonly dropped: number;
  private readonly first: number;

  constructor({ frameRate, startTimecode }: Pick<Video, "frameRate" | "startTimecode">) {
    const [frames = 25, seconds = 1] = (frameRate || "25").split("/").map(Number);
    this.rate = frames / seconds;
    this.perSecond = Math.max(Math.round(this.rate), 1);
    this.dropped = startTimecode.includes(";") ? Math.floor(this.perSecond / 15) : 0;
    this.first = this.count(startTimecode) ?? 0;
  }

  at(time: number): string {
    let count = this.first + Math.round(time * this.rate);
    if (this.dropped) {
      const shortMinute = 60 * this.perSecond - this.dropped;
      const tens = Math.floor(count / (10 * shortMinute + this.dropped));
      const rest = count - tens * (10 * shortMinute + this.dropped);
      count += this.dropped * (9 * tens + Math.floor(Math.max(rest - this.dropped, 0) / shortMinute));
    }
    const seconds = Math.floor(count / this.perSecond);
    const clock = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60].map(two).join(":");
    return `${clock}${this.dropped ? ";" : ":"}${two(count % this.perSecond)}`;
  }

  /** The time of a label, which may be typed without separators. */
  timeOf(label: string): number | undefined {
    const count = this.count(label);
    const day = 24 * (3600 * this.perSecond - 54 * this.dropped);
    return count === undefined ? undefined : ((count - this.first + day) % day) / this.rate;
  }

  onAFrame(time: number): number {
    return Math.round(time * this.rate) / this.rate;
  }

  private count(label: string): number | undefined {
    const parts = /^(\d\d?)\D?([0-5]\d)\D?([0-5]\d)\D?(\d{2,3})$/.exec(label.trim());
    if (!parts) return undefined;
    const [hours = 0, ownMinutes = 0, seconds = 0, frames = 0] = parts.slice(1).map(Number);
    if (frames >= this.perSecond) return undefined;
    const minutes = 60 * hours + ownMinutes;
    return (60 * minutes + seconds) * this.perSecond + frames - this.dropped * (minutes - Math.floor(minutes / 10));
  }
}

const PHOTO_SECONDS = 0.04; // A photo is one frame, at 25 a second.

/** Says how long a video is, or a part of it. A photo has no length to speak of. */
export const lengthIn = (duration: number, part = duration) =>
  duration > PHOTO_SECONDS + 1e-3 ? length(part) : "Photo";

export function length(seconds: number): string {
  if (seconds < 59.5) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(whole % 60)}`;
}
