import { useComputed } from "@preact/signals";
import { useState } from "preact/hooks";
import { Playback_Source } from "v1/video";
import { keyframeUrl, videoUrl } from "../api/client";
import { useDesk } from "./desk";
import { BoxEditor } from "./objects/BoxEditor";
import { Sightings } from "./objects/Sightings";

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

export function Player() {
  const desk = useDesk();
  const [failed, setFailed] = useState(false);
  const { transport, playback, video } = desk;
  const { width, height, duration } = video.value;
  const pending = playback.value?.source === Playback_Source.PENDING;
  const obstacle = playback.value?.reason;
  let why = obstacle ? `It cannot be played: ${obstacle}` : "It was indexed without playback.";
  if (pending) why = "It will play once it is indexed.";
  if (failed) why = "Its file cannot be played.";
  return (
    <div class="stage">
      <div class="picture" style={{ "--shape": width / height }}>
        {playback.value?.mediaType && !failed ? (
          <video
            ref={transport.attach}
            src={videoUrl(desk.id)}
            muted={transport.muted.value}
            preload="auto"
            playsInline
            aria-label="The video"
            onClick={() => transport.toggle()}
            onError={() => setFailed(true)}
          />
        ) : (
          playback.value && <Still reason={duration > 1.5 * transport.frame ? `Keyframes only. ${why}` : ""} />
        )}
        {desk.box.value ? <BoxEditor /> : <Sightings />}
      </div>
    </div>
  );
}
