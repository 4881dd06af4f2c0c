import { useComputed } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { Playback_Source } from "v1/video";
import { keyframeUrl, videoUrl } from "../api/client";
import { holds } from "../time/spans";
import { Button } from "../ui/Button";
import { isRunning } from "../ui/words";
import { useDesk } from "./desk";
import { BoxEditor } from "./objects/BoxEditor";
import { Sightings } from "./objects/Sightings";
import { feed } from "./pieces";
import { OtherSound } from "./SoundTracks";

function Still({ reason }: { reason: string }) {
  const desk = useDesk();
  const name = useComputed(() => {
    const shot = desk.shots.value[desk.shotPlace.value];
    return shot && desk.still(shot, desk.transport.time.value)?.name;
  }).value;
  return (
    <>
      {name && <img src={keyframeUrl(name)} alt="The keyframe nearest the playhead" />}
      {reason && <span class="badge note">{reason}</span>}
    </>
  );
}

/** Says so while the playhead is where nothing was recorded. */
function GapNote() {
  const { video, transport } = useDesk();
  const isInGap = useComputed(() => video.value.gaps.some((gap) => holds(gap, transport.time.value))).value;
  return isInGap ? <span class="badge note">A gap: there is no picture of this moment.</span> : null;
}

export function Player() {
  const desk = useDesk();
  const [failure, setFailure] = useState("");
  const { transport, playback, video } = desk;
  const { width, height, duration } = video.value;
  const pending = playback.value?.source === Playback_Source.PENDING;
  const obstacle = playback.value?.reason;
  let why = obstacle ? `It cannot be played: ${obstacle}` : "It was indexed without playback.";
  if (pending) why = "It will play once it is indexed.";
  if (failure) why = failure;
  const fail = ({ currentTarget }: { currentTarget: HTMLVideoElement }) => {
    // A browser cannot tell a first request that failed from a format that it does not know.
    const isDamaged = currentTarget.error?.code === MediaError.MEDIA_ERR_DECODE;
    setFailure(isDamaged ? "The browser could not decode the video." : "The video could not be loaded.");
    transport.show();
  };
  // The new element goes to the transport's frame, so steps that were taken meanwhile count too.
  const tryAgain = async () => {
    await desk.loadPlayback();
    setFailure("");
  };
  const isPlayable = playback.value?.mediaType && !failure;
  const isLive = playback.value?.source === Playback_Source.LIVE;
  useEffect(() => {
    if (!(isLive && isPlayable && transport.element)) return;
    const control = new AbortController();
    const source = { id: desk.id, playback: () => playback.peek(), hasEnded: () => !isRunning(video.peek()) };
    feed(transport.element, source, () => transport.time.peek(), control.signal).catch(() => {
      if (!control.signal.aborted) setFailure("The browser could not play the recording.");
    });
    return () => control.abort();
  }, [isLive, isPlayable]);
  return (
    <div class="stage">
      <div class="picture" style={{ "--shape": width / height }}>
        {isPlayable ? (
          <video
            key={isLive}
            ref={transport.attach}
            src={isLive ? undefined : videoUrl(desk.id)}
            muted={transport.muted.value || transport.soundTrack.value > 0}
            preload="auto"
            playsInline
            aria-label="The video"
            onClick={() => transport.toggle()}
            onError={fail}
          />
        ) : (
          playback.value && <Still reason={duration > 1.5 * transport.frame ? `Keyframes only. ${why}` : ""} />
        )}
        {isPlayable && <OtherSound />}
        {isPlayable && <GapNote />}
        {!isPlayable && (failure || obstacle) && !desk.box.value && (
          <span class="again">
            <Button icon="play" onClick={tryAgain}>
              Try playback again
            </Button>
          </span>
        )}
        {desk.box.value ? <BoxEditor /> : <Sightings />}
      </div>
    </div>
  );
}
