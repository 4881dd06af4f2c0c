import { type Detector, DetectorKind, Detectors } from "v1/detectors";
import { call } from "../api/client";
import { follow } from "../api/jobs";
import { canEdit } from "../api/session";
import { searchUrl } from "../search/question";
import { detectorQuery } from "../search/suggestions";
import { attempt } from "../shell/notices";
import { Button } from "../ui/Button";
import { count, when } from "../ui/words";

const KINDS: Record<number, string> = {
  [DetectorKind.CONCEPT]: "concept",
  [DetectorKind.EVENT]: "event",
  [DetectorKind.OBJECT]: "object",
};

const percent = (share: number) => `${Math.round(100 * share)}%`;
const isMeasured = ({ kind, positives }: Detector) => kind !== DetectorKind.OBJECT && positives > 0;

function taughtBy({ kind, positives, negatives, drawn }: Detector): string {
  if (kind === DetectorKind.OBJECT) return count(positives, "view");
  return positives ? `${positives} right, ${negatives - drawn} wrong` : "Described in words";
}

function Accuracy({ label, share }: { label: string; share: number }) {
  return (
    <p class="accuracy small">
      <span class="quiet">{label}</span>
      <progress value={share} aria-label={label} />
      <strong>{percent(share)}</strong>
    </p>
  );
}

/** `versions` are one name's, newest first. */
export function DetectorCard({ versions }: { versions: [Detector, ...Detector[]] }) {
  const serving = versions.find(({ active }) => active);
  const { name, kind, brief, concepts } = serving ?? versions[0];
  const query = detectorQuery(kind, name);
  const rollBack = (version: number) =>
    attempt(async () =>
      follow(
        await call(Detectors.method.rollBackDetectors, { names: [name], kind, version }),
        `Rolling “${name}” back`,
      ),
    );
  return (
    <li class="card padded stack">
      <div class="row wrap">
        <h2>{name}</h2>
        <span class={`tag ${KINDS[kind]}`}>{KINDS[kind]}</span>
        <span class="grow" />
        {(serving || kind !== DetectorKind.OBJECT) && (
          <a class="button" href={searchUrl({ q: query })}>
            Search with it
          </a>
        )}
        {canEdit.value && kind !== DetectorKind.OBJECT && (
          <a class="button" href={searchUrl({ q: query, teach: name, kind: KINDS[kind] })}>
            Label more
          </a>
        )}
      </div>
      {brief?.kit?.title && brief.kit.title !== name && <p>{brief.kit.title}</p>}
      {concepts.length > 0 && <p class="quiet small">It looks for {concepts.map((one) => one.name).join(", ")}.</p>}
      {serving && isMeasured(serving) && (
        <div title="Average precision on its examples, each scored as if its video had been left out">
          <Accuracy label="Accuracy, trained" share={serving.heldOutAp} />
          <Accuracy label="By its name alone" share={serving.textOnlyAp} />
        </div>
      )}
      {serving?.warnings.map((warning) => (
        <p key={warning} class="caution small">
          {warning}
        </p>
      ))}
      <ol class="versions small" aria-label="Versions">
        {versions.map((one) => (
          <li key={one.version} class="row wrap">
            <strong>Version {one.version}</strong>
            <span class="grow quiet">
              {[one.author, when(one.createTime), taughtBy(one), isMeasured(one) && percent(one.heldOutAp)]
                .filter(Boolean)
                .join(" · ")}
            </span>
            {one.active && <span class="tag ready">In use</span>}
            {canEdit.value && !one.active && (
              <Button onClick={() => rollBack(one.version)}>Use version {one.version}</Button>
            )}
            {canEdit.value && one.active && versions.length === 1 && (
              <Button onClick={() => rollBack(0)}>Roll back</Button>
            )}
          </li>
        ))}
      </ol>
    </li>
  );
}
