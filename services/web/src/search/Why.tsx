import type { Hit } from "v1/search";
import type { Line } from "v1/video";
import { trackSpec } from "../api/tracks";

const LEAD = 12; // characters before the first match
const TAGS: Record<string, string> = { picture: "Seen", banner: "On a banner", mention: "Spoken of" };

function Highlighted({ line }: { line: Line }) {
  const letters = [...line.text];
  const first = line.highlights[0]?.start ?? 0;
  const from = first > LEAD ? Math.min(letters.indexOf(" ", first - LEAD) + 1 || first, first) : 0;
  const edges = [from, ...line.highlights.flatMap(({ start, end }) => [start, end]), letters.length];
  const parts = edges.slice(1).map((end, place) => letters.slice(edges[place], end).join(""));
  return (
    <>
      {from > 0 && "…"}
      {parts.map((part, place) => (place % 2 ? <mark key={edges[place]}>{part}</mark> : part))}
    </>
  );
}

function tagOf(source: string, line?: Line): string | undefined {
  return source === "metadata" ? line?.track : (TAGS[source] ?? trackSpec(source)?.tag);
}

/** Says what matched. */
export function Why({ hit }: { hit: Hit }) {
  if (!hit.match) {
    return (
      <p class="why">
        <span class="tag partial">Near miss</span> Not a match
      </p>
    );
  }
  if (hit.sources[0] === "filter") return <p class="why quiet">{hit.videoDate}</p>;
  const seen = hit.concepts
    .slice(0, 4)
    .map(({ name }) => name)
    .join(", ");
  return (
    <>
      {hit.sources.slice(0, 2).map((source) => {
        const line = hit.words.find((one) => one.source === source);
        return (
          <p key={source} class="why">
            <span class={`tag ${source}`}>{tagOf(source, line)}</span>{" "}
            {line ? <Highlighted line={line} /> : seen || "The picture matches"}
          </p>
        );
      })}
    </>
  );
}
