import { useState } from "preact/hooks";
import { DetectorKind } from "v1/detectors";
import type { Hit } from "v1/search";
import { canEdit } from "../api/session";
import { teach } from "../detectors/teach";
import { attempt } from "../shell/notices";
import { same } from "../time/spans";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { ask, labelOf, type Mark, type Question } from "./question";

const LEAST = 3;

export function MarkButtons({ hit, marks }: { hit: Hit; marks: Mark[] }) {
  const own = marks.find((mark) => mark.video === hit.videoId && same(mark.start, hit.start));
  const toggle = (right: boolean) => {
    const mark = own?.right === right ? [] : [{ video: hit.videoId, start: hit.start, end: hit.end, right }];
    ask({ marks: [...marks.filter((other) => other !== own), ...mark] });
  };
  return (
    <>
      <Button icon="tick" label="Right" aria-pressed={own?.right === true} onClick={() => toggle(true)} />
      <Button icon="close" label="Wrong" aria-pressed={own?.right === false} onClick={() => toggle(false)} />
    </>
  );
}

export function MarksBar({ question }: { question: Question }) {
  const [saving, setSaving] = useState(false);
  const { marks } = question;
  const right = marks.filter((mark) => mark.right).length;
  if (!(marks.length || question.teach)) return null;
  const save = (form: FormData) => {
    const kind = form.get("kind") === "event" ? DetectorKind.EVENT : DetectorKind.CONCEPT;
    attempt(() => teach(String(form.get("name")), kind, marks.map(labelOf)));
  };
  return (
    <div class="card marks row wrap">
      <span class="grow">
        {question.teach && <strong>Labelling “{question.teach}”. </strong>}
        {right} right, {marks.length - right} wrong.{" "}
        {canEdit.value && right < LEAST && <span class="quiet">A new detector needs {LEAST} that are right.</span>}
      </span>
      <Button icon="undo" disabled={!marks.length} onClick={() => ask({ marks: marks.slice(0, -1) })}>
        Undo a mark
      </Button>
      <Button onClick={() => ask({ marks: [], teach: "", kind: "" })}>Clear</Button>
      {canEdit.value && (
        <Button primary disabled={question.teach ? !marks.length : right < LEAST} onClick={() => setSaving(true)}>
          Save as a detector
        </Button>
      )}
      {saving && (
        <Dialog title="Save as a detector" confirm="Train" onConfirm={save} onClose={() => setSaving(false)}>
          <Field label="Name">
            <input name="name" required maxLength={200} defaultValue={question.teach || question.q} />
          </Field>
          <Field label="It finds">
            <select name="kind">
              <option value="concept">Something that one picture shows</option>
              <option value="event" selected={question.kind === "event"}>
                An activity that takes time
              </option>
            </select>
          </Field>
          <p class="quiet small">A detector of that name keeps its earlier examples, and can be rolled back.</p>
        </Dialog>
      )}
    </div>
  );
}
