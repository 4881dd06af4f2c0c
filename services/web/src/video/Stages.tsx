import { Library } from "v1/library";
import { Profile, type Stage, Stage_State, State, type Video } from "v1/video";
import { call } from "../api/client";
import { canEdit, isAdmin } from "../api/session";
import { Button } from "../ui/Button";

/** Each state's label, and the class of its tag. */
const STATES: Record<Stage_State, [string, string]> = {
  [Stage_State.UNSPECIFIED]: ["Unknown", ""],
  [Stage_State.WAITING]: ["Waiting", ""],
  [Stage_State.RUNNING]: ["Running", ""],
  [Stage_State.DONE]: ["Done", "ready"],
  [Stage_State.WARNING]: ["Warning", "partial"],
  [Stage_State.BLOCKED]: ["Blocked", "blocked"],
  [Stage_State.FAILED]: ["Failed", "failed"],
};

export const hasResult = ({ state }: Stage) => state === Stage_State.DONE || state === Stage_State.WARNING;

/** The state of each stage of a video's indexing, with its reason. */
export function Stages({ video, onChange }: { video: Video; onChange: (video: Video) => void }) {
  const retry = async () => onChange(await call(Library.method.retryVideo, { video: video.id }));
  const reindex = async () =>
    onChange(await call(Library.method.reindexVideo, { video: video.id, profile: Profile.FULL }));
  const canRetry = canEdit.value && video.state !== State.INDEXING && video.stages.some((stage) => stage.reason);
  return (
    <>
      <div class="row">
        <h2 class="section grow">Indexing</h2>
        {canRetry && <Button onClick={retry}>Retry</Button>}
        {isAdmin.value && video.state !== State.INDEXING && (
          <Button title="Do whatever the full profile lacks or would now do otherwise. Edits stay." onClick={reindex}>
            Reindex
          </Button>
        )}
      </div>
      {video.outdatedStages.length > 0 && (
        <p class="caution small">
          It was indexed by an earlier release, or with other settings.{" "}
          {isAdmin.value ? "Reindex it" : "An admin can reindex it"} to renew {video.outdatedStages.join(", ")}. Edits
          stay.
        </p>
      )}
      <ul class="stack" aria-label="Stages">
        {video.stages.map((stage) => {
          const [label, style] = STATES[stage.state];
          return (
            <li key={stage.name} class="row small">
              <div class="grow">
                <p>{stage.name}</p>
                {stage.reason && <p class="quiet">{stage.reason}</p>}
              </div>
              <span class={`tag ${style}`}>{label}</span>
            </li>
          );
        })}
      </ul>
    </>
  );
}
