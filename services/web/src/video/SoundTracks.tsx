/** A master's other sound tracks. Most browsers play only a file's first, so each is a file that follows the video. */
import { useEffect, useRef } from "preact/hooks";
import type { SoundTrack } from "v1/video";
import { soundUrl } from "../api/client";
import { notifyFailure } from "../shell/notices";
import { useDesk } from "./desk";

const MAX_DRIFT_SECONDS = 0.08; // Lips look out of step beyond about this.
const CHANGES = ["playing", "pause", "seeked", "waiting", "ratechange", "timeupdate"];

export const trackName = ({ name, role, language }: Pick<SoundTrack, "name" | "role" | "language">) =>
  [name, role, language].filter(Boolean).join(", ");

function follow(sound: HTMLAudioElement, video: HTMLVideoElement): void {
  const isPlaying = !video.paused && !video.seeking && video.readyState >= video.HAVE_FUTURE_DATA;
  const drift = Math.abs(sound.currentTime - video.currentTime);
  if (drift > MAX_DRIFT_SECONDS * video.playbackRate && !sound.seeking) sound.currentTime = video.currentTime;
  sound.playbackRate = video.playbackRate;
  if (isPlaying && video.currentTime < sound.duration)
    sound.play().catch(() => {}); // It was paused before it began.
  else sound.pause();
}

export function OtherSound() {
  const { id, transport } = useDesk();
  const track = transport.soundTrack.value;
  const element = useRef<HTMLAudioElement>(null);
  useEffect(() => {
    const [sound, video] = [element.current, transport.element];
    if (!sound || !video) return;
    const control = new AbortController();
    const keepUp = () => follow(sound, video);
    for (const change of CHANGES) video.addEventListener(change, keepUp, { signal: control.signal });
    sound.addEventListener("loadedmetadata", keepUp, { signal: control.signal });
    return () => {
      control.abort();
      sound.pause();
    };
  }, [track]);
  const fail = () => {
    notifyFailure("That sound track could not be loaded. The first is playing.");
    transport.soundTrack.value = 0;
  };
  if (track === 0) return null;
  return (
    <audio
      key={track}
      ref={element}
      src={soundUrl(id, track)}
      muted={transport.muted.value}
      preload="auto"
      onError={fail}
    />
  );
}

export function SoundTrackSelect() {
  const { playback, annotations, transport } = useDesk();
  const tracks = playback.value?.soundTracks ?? [];
  if (tracks.length < 2) return null;
  const heardIn = (name: string) => annotations.value.find(({ origin }) => origin === name)?.language;
  const choose = ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
    transport.soundTrack.value = currentTarget.selectedIndex;
  };
  return (
    <select aria-label="Sound track" value={transport.soundTrack.value} onChange={choose}>
      {tracks.map((track, place) => (
        <option key={track.name} value={place}>
          {trackName({ ...track, language: heardIn(track.name) || track.language })}
        </option>
      ))}
    </select>
  );
}
