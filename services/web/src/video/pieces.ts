/** Plays a recording, which comes as short pieces that the server encodes when they are asked for. */
import type { Playback } from "v1/video";
import { pieceUrl } from "../api/client";

const CODECS = 'video/mp4; codecs="avc1.4d4028, mp4a.40.2"';
const PIECES_AHEAD = 3;
const KEPT_SECONDS = 60; // on each side of the playhead
const EDGE_SECONDS = 0.1; // A piece's first frame, or first sound, may start this much after the piece does.
const POLL_MS = 100;
const RETRY_MS = 1000;

interface Source {
  id: string;
  playback: () => Playback | undefined;
  hasEnded: () => boolean;
}

const pause = (milliseconds: number) => new Promise((wake) => setTimeout(wake, milliseconds));
const next = (target: EventTarget, event: string) =>
  new Promise((wake) => target.addEventListener(event, wake, { once: true }));

/** Keeps an element supplied with the pieces around `time`, until the signal is aborted. */
export async function feed(element: HTMLVideoElement, source: Source, time: () => number, signal: AbortSignal) {
  const media = new MediaSource();
  element.src = URL.createObjectURL(media);
  await next(media, "sourceopen");
  URL.revokeObjectURL(element.src);
  const buffer = media.addSourceBuffer(CODECS);
  const appended = new Set<number>();
  const change = (action: () => void) => {
    action();
    return next(buffer, "updateend");
  };

  /** Drops the pieces that are far from the playhead, since a browser holds only a few minutes. */
  const dropDistant = async (seconds: number) => {
    for (const piece of appended) {
      if (Math.abs(piece * seconds - time()) < KEPT_SECONDS) continue;
      await change(() => buffer.remove(piece * seconds, (piece + 1) * seconds));
      appended.delete(piece);
    }
  };

  while (!signal.aborted) {
    const { pieces = 0, pieceSeconds = 1 } = source.playback() ?? {};
    if (media.readyState === "open" && !(media.duration >= pieces * pieceSeconds)) {
      media.duration = pieces * pieceSeconds;
    }
    const first = Math.max(Math.min(Math.floor((time() - EDGE_SECONDS) / pieceSeconds), pieces - 1), 0);
    const ahead = Array.from({ length: PIECES_AHEAD + 1 }, (_, step) => first + step);
    const wanted = ahead.find((piece) => piece < pieces && !appended.has(piece));
    if (wanted === undefined) {
      if (source.hasEnded() && appended.has(pieces - 1) && media.readyState === "open") media.endOfStream();
      await pause(POLL_MS);
      continue;
    }
    const data = await download(pieceUrl(source.id, wanted), signal);
    if (!data || signal.aborted) {
      await pause(RETRY_MS);
      continue;
    }
    await dropDistant(pieceSeconds);
    await change(() => buffer.appendBuffer(data));
    appended.add(wanted);
  }
}

/** Returns nothing if the server is away. The page says so, and the recording goes on meanwhile. */
async function download(url: string, signal: AbortSignal): Promise<ArrayBuffer | undefined> {
  try {
    const response = await fetch(url, { signal });
    return response.ok ? await response.arrayBuffer() : undefined;
  } catch {
    return undefined;
  }
}
