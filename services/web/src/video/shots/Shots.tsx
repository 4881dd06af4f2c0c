import { useMemo } from "preact/hooks";
import { canEdit } from "../../api/session";
import { notify } from "../../shell/notices";
import { placeAt, same } from "../../time/spans";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { Thumb } from "../../ui/Thumb";
import { make } from "../chapters/edits";
import { useDesk } from "../desk";
import { useCurrent } from "../useCurrent";
import { mergeShots, moveCut, splitShot } from "./edits";

/** Shows the very range that a chapter would have, with its first and last pictures. */
function Choice() {
  const desk = useDesk();
  const { transport, shots } = desk;
  const [marked, shot] = [transport.marked, shots.value[desk.shotPlace.value]];
  const create = async () => {
    if (!(marked && (await make(desk, marked)))) return;
    transport.clearMarks();
    notify({ text: "The chapter was made. Name it under Chapters." });
  };
  const edge = (label: string, time: number | undefined, choose: () => void) => (
    <button type="button" class="card entry edge" onClick={choose}>
      <Thumb
        icon="plus"
        keyframe={time === undefined ? undefined : shots.value[placeAt(shots.value, time)]?.keyframes[0]?.name}
      />
      <span>
        <span class="title">{label}</span>
        <span class="small quiet code">{time === undefined ? "Use this one" : transport.timecode.at(time)}</span>
      </span>
    </button>
  );
  return (
    <div class="row wrap">
      {edge("First shot", transport.markIn.value, () => transport.mark({ start: shot?.start }))}
      {edge("Last shot", transport.markOut.value && transport.markOut.value - transport.frame, () => {
        transport.mark({ end: shot?.end });
        transport.toEnd(shot?.end ?? 0);
      })}
      <Button primary disabled={!marked} onClick={create}>
        Make a chapter
      </Button>
    </div>
  );
}

function Cuts() {
  const desk = useDesk();
  const { time } = desk.transport;
  const [before, shot, after] = [-1, 0, 1].map((step) => desk.shots.value[desk.shotPlace.value + step]);
  if (!shot) return null;
  const nearest =
    time.value - shot.start < shot.end - time.value || !after
      ? before && ([before, shot] as const)
      : ([shot, after] as const);
  const pair = nearest ?? (after && ([shot, after] as const));
  const onCut = same(shot.start, time.value);
  return (
    <div class="row wrap">
      <Button disabled={onCut} onClick={() => splitShot(desk, shot, time.peek())}>
        Split here
      </Button>
      <Button disabled={!pair || onCut} onClick={() => pair && moveCut(desk, ...pair, time.peek())}>
        Move nearest cut here
      </Button>
      <Button disabled={!after} onClick={() => after && mergeShots(desk, shot, after)}>
        Merge next
      </Button>
    </div>
  );
}

export function Shots({ shown }: { shown: boolean }) {
  const { shots, shotPlace, transport } = useDesk();
  const list = useCurrent<HTMLDivElement>(shotPlace, shots.value, shown);
  const tiles = useMemo(
    () =>
      shots.value.map((shot) => (
        <button
          key={shot.start}
          type="button"
          tabIndex={-1}
          title={shot.concepts
            .slice(0, 5)
            .map(({ name }) => name)
            .join(", ")}
          onClick={() => transport.show(shot.start)}
        >
          <Thumb keyframe={shot.keyframes[0]?.name} />
          <span class="row small">
            <span class="code grow">{shot.timecode}</span>
            <span class="quiet">{length(shot.end - shot.start)}</span>
          </span>
        </button>
      )),
    [shots.value, transport],
  );
  return (
    <>
      {canEdit.value && shown && (
        <div class="stack tools">
          <Choice />
          <Cuts />
        </div>
      )}
      <div ref={list} class="scroller padded shots">
        {tiles}
      </div>
    </>
  );
}
