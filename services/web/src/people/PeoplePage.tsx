import { useState } from "preact/hooks";
import { People } from "v1/people";
import { call } from "../api/client";
import { isAdmin } from "../api/session";
import { refreshPage, useLive, useLoad } from "../api/useLoad";
import { useParams, useTitle } from "../shell/route";
import { length } from "../time/timecode";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Banner, Empty, Problem } from "../ui/Empty";
import { count } from "../ui/words";
import { personUrl } from "./address";

const PAGE_SIZE = 100;
const MAX_SHOWN = 1000; // the server's limit on a page

const TURN_ON = {
  title: "Recognise people by their voices?",
  text: "Rushes will keep an embedding of each voice, which is biometric data. Be sure that the law and your policy allow it. Videos that you have already are heard when they are reindexed.",
  confirm: "Turn it on",
};
const TURN_OFF = {
  title: "Erase every voice?",
  text: "The names that came from a voice go too. Those from banners and editors stay.",
  confirm: "Erase them",
};

function Recognition() {
  const isOn = useLive("recognition", (signal) => call(People.method.getRecognition, {}, signal)).value?.on;
  if (isOn === undefined) return null;
  const toggle = async () => {
    if (await confirmed(isOn ? TURN_OFF : TURN_ON)) await call(People.method.setRecognition, { on: !isOn });
    refreshPage();
  };
  return (
    <div class="row wrap">
      <p class="quiet small grow">
        {isOn
          ? "Voices are recognised, so somebody who is named in one video is found in others."
          : "Voices are not recognised, so a name holds only in the video that gives it."}
      </p>
      {isAdmin.value && <Button onClick={toggle}>Turn recognition {isOn ? "off" : "on"}</Button>}
    </div>
  );
}

export function PeoplePage() {
  useTitle("People");
  const [{ q }, change] = useParams({ q: "" });
  const [pageSize, setPageSize] = useState(PAGE_SIZE);
  const page = useLoad(`${pageSize} ${q}`, (signal) => call(People.method.listPeople, { name: q, pageSize }, signal));
  const people = page.value?.people;
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">People</h1>
        <input
          type="search"
          aria-label="Find a person"
          placeholder="Find a person"
          maxLength={200}
          value={q}
          onInput={(event) => change({ q: event.currentTarget.value })}
        />
      </div>
      <Recognition />
      <Problem of={page} />
      {page.value?.warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      {people?.length === 0 && (
        <Empty icon="person" title={q ? "Nobody has such a name" : "Nobody has been named yet"}>
          <p>Names come from name banners. You can also name a speaker under “Sound”, on a video's page.</p>
        </Empty>
      )}
      <ul class="card list" aria-label="People" hidden={!people?.length}>
        {people?.map(({ name, videos, speakingSeconds }) => (
          <li key={name} class="entry">
            <a class="title grow" dir="auto" href={personUrl(name)}>
              {name}
            </a>
            <span class="quiet small">
              {count(videos, "video")} · {speakingSeconds ? `speaks for ${length(speakingSeconds)}` : "only seen"}
            </span>
          </li>
        ))}
      </ul>
      {page.value?.nextPageToken && (
        <div class="row middle">
          {pageSize < MAX_SHOWN ? (
            <Button onClick={() => setPageSize(Math.min(2 * pageSize, MAX_SHOWN))}>Show more</Button>
          ) : (
            <p class="quiet">There are more. Type a part of the name.</p>
          )}
        </div>
      )}
    </div>
  );
}
