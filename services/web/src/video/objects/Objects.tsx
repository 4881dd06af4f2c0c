import { useEffect } from "preact/hooks";
import type { Hit } from "v1/search";
import { canEdit } from "../../api/session";
import { reached } from "../../detectors/jobs";
import { kindWord, type Named } from "../../detectors/names";
import { teach } from "../../detectors/teach";
import { labelOf } from "../../search/question";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { confirmed } from "../../ui/confirm";
import { Empty } from "../../ui/Empty";
import { Thumb } from "../../ui/Thumb";
import { useDesk } from "../desk";
import { NewObject, useObjectDraft } from "./NewObject";

async function markWrong(detector: Named, { videoId, start, end, timecode }: Hit): Promise<void> {
  const agreed = await confirmed({
    title: `Is this not “${detector.name}”?`,
    text: `It will no longer be found at ${timecode}. You can change that among its marks, under Detectors.`,
    confirm: "Mark it wrong",
  });
  if (agreed) await reached(await teach(detector, { labels: [labelOf({ video: videoId, start, end, right: false })] }));
}

function Appearance({ detector, hit }: { detector: Named; hit: Hit }) {
  const { transport } = useDesk();
  return (
    <li class="row tight">
      <button type="button" class="entry" onClick={() => transport.play(hit)}>
        <Thumb keyframe={hit.keyframe?.name} />
        <span class="grow">
          <span class="title">{detector.name}</span>
          <span class="quiet small">
            <span class="code">{hit.timecode}</span> · {length(hit.end - hit.start)}
          </span>
        </span>
        <span class={`tag ${kindWord(detector.kind)}`}>{kindWord(detector.kind)}</span>
      </button>
      {canEdit.value && <Button icon="close" label="Wrong" onClick={() => markWrong(detector, hit)} />}
    </li>
  );
}

export function Objects({ shown }: { shown: boolean }) {
  const desk = useDesk();
  const { occurrences, transport, box } = desk;
  const draft = useObjectDraft(desk);
  useEffect(() => {
    if (!shown) box.value = undefined;
  }, [shown, box]);
  const draw = () => {
    transport.show();
    box.value = { x: 0.3, y: 0.3, width: 0.4, height: 0.4 };
  };
  return (
    <div class="scroller padded stack">
      {box.value && <NewObject draft={draft} />}
      {!box.value && canEdit.value && (
        <div class="row">
          <Button icon="target" onClick={draw}>
            {draft.isUnsaved ? `Go on with “${draft.text("object")}”` : "Draw a box"}
          </Button>
        </div>
      )}
      {occurrences.value.length === 0 && !box.value && (
        <Empty icon="target" title="No saved object or event is in this video">
          <p>Stop on a painting, a logo or a product, and draw a box round it.</p>
        </Empty>
      )}
      <ul class="card list" aria-label="Appearances" hidden={occurrences.value.length === 0}>
        {occurrences.value.map(
          ({ name, kind, hit }) =>
            hit && <Appearance key={`${kind} ${name} ${hit.start}`} detector={{ kind, name }} hit={hit} />,
        )}
      </ul>
    </div>
  );
}
