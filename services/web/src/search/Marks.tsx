import { useState } from "preact/hooks";
import { type Detector, DetectorKind } from "v1/detectors";
import type { Hit } from "v1/search";
import { canEdit } from "../api/session";
import { useLive } from "../api/useLoad";
import { reached, runningJobs } from "../detectors/jobs";
import { MarksReview } from "../detectors/MarksReview";
import { keyOf, kindCalled, kindWord, loadVersions, type Named, namedIn, type Versions } from "../detectors/names";
import { teach } from "../detectors/teach";
import { isFor } from "../detectors/trainings";
import { notify } from "../shell/notices";
import { go } from "../shell/route";
import { same } from "../time/spans";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { ask, currentQuestion, labelOf, type Mark, type Question, searchUrl } from "./question";

type Known = ReadonlyMap<string, Versions>;

const MIN_RIGHT = 3;
const TOO_FEW = `A new detector needs ${MIN_RIGHT} that are right.`;

const countRight = (marks: Mark[]) => marks.filter((mark) => mark.right).length;
const isAt = (mark: Mark, video: string, start: number) => mark.video === video && same(mark.start, start);
const exists = (named: Named, known: Known) =>
  known.has(keyOf(named)) || runningJobs.value.some((job) => isFor(job, named));

export function MarkButtons({ hit, marks }: { hit: Hit; marks: Mark[] }) {
  const own = marks.find((mark) => isAt(mark, hit.videoId, hit.start));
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

/** Returns the detector that answers a query, by its kind and name or, once it is trained, by its name alone. */
function searchedWith(query: string, known: Known): Detector | undefined {
  const named = namedIn(query);
  if (named) return known.get(keyOf(named))?.[0];
  return [DetectorKind.CONCEPT, DetectorKind.EVENT]
    .flatMap((kind) => known.get(keyOf({ kind, name: query })) ?? [])
    .find(({ active, positives }) => active && positives > 0);
}

/** Trains the detector that was searched with. Its hits then follow the marks, which can leave the address. */
async function improve(detector: Named, { q, marks }: Question): Promise<void> {
  await reached(await teach(detector, { labels: marks.map(labelOf) }));
  const now = currentQuestion();
  if (location.pathname !== "/" || now.q !== q) return;
  const isTaught = (mark: Mark) =>
    marks.some((sent) => isAt(sent, mark.video, mark.start) && sent.right === mark.right);
  ask({ marks: now.marks.filter((mark) => !isTaught(mark)) });
}

/** Ends the marking. Marks are kept nowhere but in the address, so a notice offers them back. */
function clear(question: Question): void {
  ask({ marks: [], teach: "", kind: "" });
  const run = () => go(searchUrl(question));
  if (question.marks.length > 0) notify({ text: "The marks were cleared.", action: { label: "Undo", run } });
}

/** Returns the name and kind to offer for a detector. A query that uses others would be no name for one. */
function suggestion({ q, teach, kind }: Question): Named {
  if (teach) return { kind: kindCalled(kind), name: teach };
  return namedIn(q) ?? { kind: DetectorKind.CONCEPT, name: /\b(concept|event|object):/i.test(q) ? "" : q };
}

function SaveMarks({ question, known, onClose }: { question: Question; known: Known; onClose: () => void }) {
  const [named, setNamed] = useState(() => {
    const suggested = suggestion(question);
    const searched = searchedWith(question.q, known);
    return searched && keyOf(searched) === keyOf(suggested) ? { ...suggested, name: "" } : suggested;
  });
  const adds = exists(named, known);
  const save = () => {
    if (!adds && countRight(question.marks) < MIN_RIGHT) throw new Error(TOO_FEW);
    return teach(named, { labels: question.marks.map(labelOf), allowMissing: !adds });
  };
  return (
    <Dialog title="Save as a detector" confirm="Train" onConfirm={save} onClose={onClose}>
      <Field label="Name">
        <input
          required
          maxLength={200}
          value={named.name}
          onInput={(event) => setNamed({ ...named, name: event.currentTarget.value })}
        />
      </Field>
      <Field label="It finds">
        <select
          value={kindWord(named.kind)}
          onChange={(event) => setNamed({ ...named, kind: kindCalled(event.currentTarget.value) })}
        >
          <option value="concept">Something that one picture shows</option>
          <option value="event">An activity that takes time</option>
          <option value="object">An object that has been saved</option>
        </select>
      </Field>
      <p class="quiet small" role="status">
        {adds ? `These marks will join those of the ${kindWord(named.kind)} of that name.` : "This is a new detector."}
      </p>
    </Dialog>
  );
}

function Bar({ question }: { question: Question }) {
  const [dialog, setDialog] = useState<"save" | "review">();
  const close = () => setDialog(undefined);
  const known = useLive("detectors", loadVersions).value;
  const { marks } = question;
  const right = countRight(marks);
  const searched = known && searchedWith(question.q, known);
  const isForAnother = question.teach && searched && keyOf(searched) !== keyOf(suggestion(question));
  const detector = isForAnother ? undefined : searched;
  const isNew = known && !detector && !exists(suggestion(question), known);
  const name = detector?.name ?? question.teach;
  return (
    <div class="card marks row wrap">
      <span class="grow prose">
        {name && <strong>Labelling “{name}”. </strong>}
        {right} right, {marks.length - right} wrong.{" "}
        {canEdit.value && isNew && right < MIN_RIGHT && <span class="quiet">{TOO_FEW}</span>}
      </span>
      <Button icon="undo" disabled={!marks.length} onClick={() => ask({ marks: marks.slice(0, -1) })}>
        Undo a mark
      </Button>
      <Button onClick={() => clear(question)}>Clear</Button>
      {detector && <Button onClick={() => setDialog("review")}>Earlier marks</Button>}
      {canEdit.value && known && (
        <Button primary={!detector} disabled={!marks.length} onClick={() => setDialog("save")}>
          {detector ? "Save as another" : "Save as a detector"}
        </Button>
      )}
      {canEdit.value && detector && (
        <Button primary disabled={!marks.length} onClick={() => improve(detector, question)}>
          Train
        </Button>
      )}
      {dialog === "save" && known && <SaveMarks question={question} known={known} onClose={close} />}
      {dialog === "review" && detector && <MarksReview detector={detector} onClose={close} />}
    </div>
  );
}

export function MarksBar({ question }: { question: Question }) {
  return question.marks.length || question.teach ? <Bar question={question} /> : null;
}
