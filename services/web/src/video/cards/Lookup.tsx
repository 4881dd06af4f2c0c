import { create } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Suggestion, SuggestionSchema } from "v1/editing";
import { Enrichment } from "v1/enrichment";
import { Search } from "v1/search";
import { call, stillUrl } from "../../api/client";
import { useLoad } from "../../api/useLoad";
import { momentUrl } from "../../shell/route";
import { Thumb } from "../../ui/Thumb";
import { fileName } from "../../ui/words";
import { useDesk } from "../desk";

const ARCHIVE = { id: "archive", name: "This archive" };
const LIMIT = 8;

async function inArchive(query: string, except: string, signal: AbortSignal): Promise<Suggestion[]> {
  const { hits } = await call(
    Search.method.search,
    { query: { case: "text", value: query }, pageSize: 5 * LIMIT },
    signal,
  );
  return hits
    .filter((hit) => hit.videoId !== except && hit.keyframe)
    .slice(0, LIMIT)
    .map((hit, place) =>
      create(SuggestionSchema, {
        ...{
          provider: ARCHIVE.id,
          source: ARCHIVE.name,
          query,
          rank: place + 1,
          videoId: hit.videoId,
          start: hit.moment,
        },
        title: hit.title || fileName(hit.path).slice(0, 1000),
        description: [hit.momentTimecode, hit.words[0]?.text ?? hit.concepts.map(({ name }) => name).join(", ")]
          .filter(Boolean)
          .join(" · "),
      }),
    );
}

export function SuggestionRow({ of, children }: { of: Suggestion; children?: ComponentChildren }) {
  const { provider, picture, title, uri } = of;
  const own = provider === ARCHIVE.id;
  const url = own
    ? stillUrl(of.videoId, of.start)
    : picture && `/media/picture?${new URLSearchParams({ provider, picture })}`;
  const page = own ? momentUrl(of.videoId, of.start) : /^https?:/i.test(uri) && uri;
  return (
    <li class="entry suggestion">
      <Thumb url={url} icon="card" />
      <div class="grow">
        {page ? (
          <a class="title" href={page} target="_blank" rel="noopener noreferrer">
            {title}
          </a>
        ) : (
          <span class="title">{title}</span>
        )}
        <p class="small two-lines">{of.description}</p>
        <p class="quiet small clipped">{[of.source, of.credit].filter(Boolean).join(" · ")}</p>
        {of.warning && <p class="caution small">{of.warning}</p>}
      </div>
      {children}
    </li>
  );
}

interface Props {
  finds: "entities" | "media";
  query: string;
  action: (suggestion: Suggestion) => ComponentChildren;
}

/** Asks every provider at once, and shows all their results in one list, each as soon as it comes. */
export function Lookup({ finds, query, action }: Props) {
  const { id: video } = useDesk();
  const [answers, setAnswers] = useState<[string, Suggestion[] | Error][]>([]);
  const { value: providers, error: unlisted } = useLoad(finds, async () => [
    ...(finds === "media" ? [ARCHIVE] : []),
    ...(await call(Enrichment.method.listProviders, {})).providers.filter((one) => one.finds === finds),
  ]);
  useEffect(() => {
    const control = new AbortController();
    const ask = async (provider: string) => {
      if (provider === ARCHIVE.id) return inArchive(query, video, control.signal);
      const request = { provider, query, language: navigator.language, limit: LIMIT };
      return (await call(Enrichment.method.lookUp, request, control.signal)).suggestions;
    };
    setAnswers([]);
    const timer = setTimeout(() => {
      for (const { id, name } of query.trim() ? (providers ?? []) : []) {
        ask(id)
          .catch((error: Error) => error)
          .then((answer) => control.signal.aborted || setAnswers((old) => [...old, [name, answer]]));
      }
    }, 250);
    return () => {
      clearTimeout(timer);
      control.abort();
    };
  }, [providers, query, video]);

  if (unlisted) return <p class="caution small">{unlisted.message}</p>;
  if (providers?.length === 0)
    return (
      <p class="quiet small">
        There is nowhere to look yet. An admin can load a vocabulary in the library, or turn Wikidata on.
      </p>
    );
  if (!query.trim()) return null;
  const waiting = providers?.filter(({ name }) => !answers.some(([answered]) => answered === name)) ?? [];
  const found = answers.flatMap(([, answer]) => (answer instanceof Error ? [] : answer));
  const failed = answers.some(([, answer]) => answer instanceof Error);
  return (
    <>
      <ul class="card list" aria-label="Results" hidden={found.length === 0}>
        {found.map((one) => (
          <SuggestionRow key={one} of={one}>
            {action(one)}
          </SuggestionRow>
        ))}
      </ul>
      <div class="small" role="status">
        {waiting.length > 0 && <p class="quiet">Asking {waiting.map(({ name }) => name).join(", ")}…</p>}
        {providers && !failed && waiting.length + found.length === 0 && <p class="quiet">Nothing was found.</p>}
        {answers.map(
          ([name, answer]) =>
            answer instanceof Error && (
              <p key={name} class="caution">
                {name}: {answer.message}
              </p>
            ),
        )}
      </div>
    </>
  );
}
