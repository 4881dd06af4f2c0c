export interface Span {
  start: number;
  end: number;
}

/** Two times this close are one frame's. */
export const SLACK = 0.002;

export const overlap = (a: Span, b: Span) => a.start < b.end - SLACK && b.start < a.end - SLACK;
export const same = (a: number, b: number) => Math.abs(a - b) <= SLACK;
export const holds = (span: Span, time: number) => span.start <= time + SLACK && time + SLACK < span.end;
export const clamp = (value: number, least: number, most: number) => Math.max(Math.min(value, most), least);

/** The place of the last span that starts by that time, or -1. They must be in order of start. */
export function placeAt(spans: readonly Span[], time: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle] as Span).start <= time + SLACK) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
