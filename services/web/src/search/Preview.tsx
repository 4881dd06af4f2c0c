import { useState } from "preact/hooks";
import { Library } from "v1/library";
import type { Hit } from "v1/search";
import { Playback_Source } from "v1/video";
import { call, videoUrl } from "../api/client";
import { useLoad } from "../api/useLoad";

const PAUSE = 200; // milliseconds, so that a pointer which is only passing loads nothing
const MIN_SECONDS = 1; // that are played, if the hit has so many

/** Plays a hit silently from what matched, round and round, if its video can be played. */
export function Preview({ hit }: { hit: Hit }) {
  const [playing, setPlaying] = useState(false);
  const { value: playback } = useLoad(hit.videoId, async (signal) => {
    await new Promise((wake) => setTimeout(wake, PAUSE));
    return call(Library.method.getPlayback, { video: hit.videoId }, signal);
  });
  if (!playback?.mediaType || playback.source === Playback_Source.LIVE) return null;
  const start = Math.max(Math.min(hit.moment, hit.end - MIN_SECONDS), hit.start) + 0.01;
  const loop = ({ currentTarget: video }: { currentTarget: HTMLVideoElement }) => {
    if (video.currentTime < hit.end - 0.2 && !video.ended) return;
    video.currentTime = start;
    video.play().catch(() => {});
  };
  return (
    <video
      class={playing ? "" : "waiting"}
      src={`${videoUrl(hit.videoId)}#t=${start},${hit.end}`}
      muted
      autoplay
      playsInline
      onPlaying={() => setPlaying(true)}
      onTimeUpdate={loop}
    />
  );
}
