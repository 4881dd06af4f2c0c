import { useState } from "preact/hooks";
import { Library } from "v1/library";
import { Retention } from "v1/retention";
import type { RangeRights_Part } from "v1/video";
import { call } from "../api/client";
import { canEdit, isAdmin } from "../api/session";
import { useLive } from "../api/useLoad";
import { momentUrl } from "../shell/route";
import type { Span } from "../time/spans";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Banner, Problem } from "../ui/Empty";
import { Facts } from "../ui/Facts";
import { answerTimeout, newId, useDesk } from "../video/desk";
import { ACCESS_PATHS, AccessFields, accessOf, RightsFields, rightsOf } from "./fields";
import { describeEmbargo, describeRights } from "./words";

function Part({ part, onOverrule }: { part: RangeRights_Part; onOverrule: () => void }) {
  const { transport } = useDesk();
  return (
    <li class="entry">
      <div class="grow">
        <button type="button" class="button bare code" onClick={() => transport.play(part)}>
          {transport.timecode.at(part.start)} to {transport.timecode.at(part.end)}
        </button>
        <p class="small">{part.rights && describeRights(part.rights)}</p>
        {part.inherited && (
          <p class="quiet small">
            Inherited from{" "}
            {part.sourceVideoId ? (
              <a href={momentUrl(part.sourceVideoId, part.sourceStart)}>the video that this footage is from</a>
            ) : (
              "other footage"
            )}
          </p>
        )}
      </div>
      {canEdit.value && part.inherited && <Button onClick={onOverrule}>Overrule</Button>}
    </li>
  );
}

/** Shows who may know of the video and the rights of its ranges, and lets an editor change them. */
export function VideoRights() {
  const desk = useDesk();
  const [editing, setEditing] = useState<"access" | "rights" | Span>();
  const { metadata, legalHold } = desk.video.value;
  const loaded = useLive(`rights ${desk.id} ${desk.latestChange.value}`, (signal) =>
    call(Library.method.listRights, { video: desk.id }, signal),
  );
  const parts = loaded.value?.parts ?? [];
  const update = (change: object, paths: string[]) => {
    const request = { video: desk.id, metadata: change, seen: metadata, updateMask: { paths } };
    return desk.save((requestId) => call(Library.method.updateVideo, { ...request, requestId }, answerTimeout()));
  };
  const setRange = ({ start, end }: Span, form: FormData) => {
    const value = rightsOf(form);
    const item = { id: newId(), start, end, kind: { case: "rights", value } as const };
    return desk.change(`Said that a range is ${value.status}`, { put: [item] });
  };
  const toggleHold = async () =>
    desk.follow(await call(Retention.method.setLegalHold, { video: desk.id, hold: !legalHold }));
  const dialog = { confirm: "Save", onClose: () => setEditing(undefined) };
  const facts = { Embargo: describeEmbargo(metadata), "Only for": metadata?.restrictTo.join("; ") ?? "" };
  return (
    <>
      <h2 class="section">Access and rights</h2>
      <Facts of={Object.entries(facts)} />
      <Problem of={loaded} />
      {loaded.value?.unchecked && <Banner>It has yet to be searched for footage whose rights it would inherit.</Banner>}
      {loaded.value && parts.length === 0 && <p class="quiet small">Nothing is known of its rights.</p>}
      <ul class="card list" aria-label="Rights" hidden={parts.length === 0}>
        {parts.map((part) => (
          <Part key={`${part.start} ${part.sourceVideoId}`} part={part} onOverrule={() => setEditing(part)} />
        ))}
      </ul>
      {canEdit.value && (
        <div class="row wrap">
          <Button onClick={() => setEditing("access")}>Who may know of it</Button>
          <Button onClick={() => setEditing("rights")}>Its rights</Button>
          <Button disabled={!desk.transport.marked} onClick={() => setEditing(desk.transport.marked)}>
            Rights of what is marked
          </Button>
          {isAdmin.value && <Button onClick={toggleHold}>{legalHold ? "Release legal hold" : "Legal hold"}</Button>}
          {isAdmin.value && (
            <a class="button" href={`/audit?video=${desk.id}`}>
              Audit trail
            </a>
          )}
        </div>
      )}
      {editing === "access" && (
        <Dialog {...dialog} title="Who may know of it" onConfirm={(form) => update(accessOf(form), ACCESS_PATHS)}>
          <AccessFields of={metadata} />
        </Dialog>
      )}
      {editing === "rights" && (
        <Dialog
          {...dialog}
          title="The video's rights"
          onConfirm={(form) => update({ rights: rightsOf(form) }, ["rights"])}
        >
          <RightsFields of={metadata?.rights} />
        </Dialog>
      )}
      {typeof editing === "object" && (
        <Dialog {...dialog} title="The rights of this range" onConfirm={(form) => setRange(editing, form)}>
          <RightsFields />
        </Dialog>
      )}
    </>
  );
}
