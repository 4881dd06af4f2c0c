import { useDesk } from "../desk";
import { hasResult } from "../Stages";
import { SOUND, SPEAKER } from "./labels";
import { Sounds } from "./Sounds";
import { Speakers } from "./Speakers";

/** Says why a track has nothing, so that a stage that could not look is never taken for one that found nothing. */
function WhyNone({ track, stageName, none }: { track: string; stageName: string; none: string }) {
  const { annotations, video } = useDesk();
  const stage = video.value.stages.find(({ name }) => name === stageName);
  if (!stage) return <p class="caution small">They have not been looked for. The full profile does that.</p>;
  if (!hasResult(stage)) return <p class="caution small">{stage.reason || "They are still being looked for."}</p>;
  return annotations.value.some((annotation) => annotation.track === track) ? null : <p class="quiet small">{none}</p>;
}

/** The panel of who speaks and what is heard. */
export function Sound(_: { shown: boolean }) {
  return (
    <div class="scroller padded stack">
      <h2 class="section">Speakers</h2>
      <WhyNone track={SPEAKER} stageName="speakers" none="Nobody speaks." />
      <Speakers />
      <h2 class="section">Sounds</h2>
      <WhyNone track={SOUND} stageName="sounds" none="None that Rushes knows is heard." />
      <Sounds />
    </div>
  );
}
