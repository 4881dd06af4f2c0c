import { useState } from "preact/hooks";
import { type Detector, DetectorKind, Detectors } from "v1/detectors";
import { call } from "../api/client";
import { canEdit, isAdmin } from "../api/session";
import { searchUrl } from "../search/question";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { count, when } from "../ui/words";
import { isRunning, jobs, startJob } from "./jobs";
import { MarksReview } from "./MarksReview";
import { detectorQuery, kindWord, type Named, type Versions } from "./names";
import { madeFrom } from "./teach";
import { isFor } from "./trainings";

function Precision({ label, share }: { label: string; share: number }) {
  return (
    <p class="accuracy small">
      <span class="quiet">{label}</span>
      <progress value={share} aria-label={label} />
      <strong>{Math.round(100 * share)}%</strong>
    </p>
  );
}

/** What the version in use looks for, and how well it does. */
function Serving({ detector }: { detector: Detector }) {
  const { name, brief, concepts, assessment, hasAp, warnings } = detector;
  return (
    <>
      {brief?.kit?.title && brief.kit.title !== name && <p class="prose">{brief.kit.title}</p>}
      {concepts.length > 0 && <p class="quiet small">It looks for {concepts.map(({ name }) => name).join(", ")}.</p>}
      {assessment && <p class="small">{assessment}</p>}
      {hasAp && (
        <div>
          <Precision label="Average precision" share={detector.heldOutAp} />
          <Precision label="By its name alone" share={detector.textOnlyAp} />
        </div>
      )}
      {warnings.map((warning) => (
        <p key={warning} class="caution small">
          {warning}
        </p>
      ))}
    </>
  );
}

function Rename({ detector: { kind, name }, onClose }: { detector: Named; onClose: () => void }) {
  const rename = (form: FormData) =>
    call(Detectors.method.renameDetector, { kind, name, newName: String(form.get("name")) });
  return (
    <Dialog title={`Rename “${name}”`} confirm="Rename" onConfirm={rename} onClose={onClose}>
      <Field label="New name">
        <input name="name" required maxLength={200} defaultValue={name} />
      </Field>
      <p class="quiet small">
        It keeps its versions, marks and hits. Searches for the old name will no longer use it.
        {kind === DetectorKind.CONCEPT && " If a built-in concept has the new name, this one takes its place."}
      </p>
    </Dialog>
  );
}

async function remove(versions: Versions): Promise<void> {
  const { kind, name } = versions[0];
  const builtIn = kind === DetectorKind.CONCEPT ? " A built-in concept of the same name stays." : "";
  const agreed = await confirmed({
    title: `Delete “${name}”?`,
    text: `Its ${count(versions.length, "version")}, its marks and all that it has found will be gone for good.${builtIn}`,
    confirm: "Delete",
  });
  if (agreed) await call(Detectors.method.deleteDetector, { kind, name });
}

export function DetectorCard({ versions }: { versions: Versions }) {
  const [dialog, setDialog] = useState<"marks" | "rename">();
  const close = () => setDialog(undefined);
  const serving = versions.find(({ active }) => active);
  const detector = serving ?? versions[0];
  const { name, kind } = detector;
  const q = detectorQuery(detector);
  const canSearch = serving || kind !== DetectorKind.OBJECT;

  const itsJobs = [...jobs.value.values()].filter((job) => isFor(job, detector));
  const failure = itsJobs.at(-1)?.error;
  const waits = itsJobs.some(isRunning) && { disabled: true, title: "Wait for its training to end" };
  const changeTo = (version: number) => startJob(Detectors.method.rollBackDetectors, { names: [name], kind, version });
  return (
    <li class="card padded stack">
      <div class="row wrap">
        <h2 class="prose">{name}</h2>
        <span class={`tag ${kindWord(kind)}`}>{kindWord(kind)}</span>
      </div>
      {serving ? <Serving detector={serving} /> : <p class="quiet small">No version is in use.</p>}
      {failure && <p class="caution small">Its last training failed. {failure}</p>}
      <div class="row wrap">
        {canSearch && (
          <a class="button" href={searchUrl({ q })}>
            Search with it
          </a>
        )}
        {canSearch && canEdit.value && (
          <a class="button" href={searchUrl({ q, teach: name, kind: kindWord(kind) })}>
            Label more
          </a>
        )}
        {serving && <Button onClick={() => setDialog("marks")}>Review the marks</Button>}
        <span class="grow" />
        {canEdit.value && (
          <Button {...waits} onClick={() => setDialog("rename")}>
            Rename
          </Button>
        )}
        {isAdmin.value && (
          <Button icon="trash" {...waits} onClick={() => remove(versions)}>
            Delete
          </Button>
        )}
      </div>
      <ol class="versions small" aria-label="Versions">
        {versions.map((version) => (
          <li key={version.version} class="row wrap">
            <strong>Version {version.version}</strong>
            <span class="grow quiet">
              {[version.author, when(version.createTime), `from ${madeFrom(version)}`].filter(Boolean).join(" · ")}
            </span>
            {version.active && <span class="tag ready">In use</span>}
            {canEdit.value && !version.active && (
              <Button {...waits} onClick={() => changeTo(version.version)}>
                Use version {version.version}
              </Button>
            )}
            {canEdit.value && version.active && versions.length === 1 && (
              <Button {...waits} onClick={() => changeTo(0)}>
                Roll back
              </Button>
            )}
          </li>
        ))}
      </ol>
      {dialog === "marks" && <MarksReview detector={detector} onClose={close} />}
      {dialog === "rename" && <Rename detector={detector} onClose={close} />}
    </li>
  );
}
