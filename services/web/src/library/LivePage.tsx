import { Library } from "v1/library";
import { type Channel, Live } from "v1/live";
import { State } from "v1/video";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { refreshPage, useLive } from "../api/useLoad";
import { momentUrl, useTitle } from "../shell/route";
import { length } from "../time/timecode";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/Empty";
import { Thumb } from "../ui/Thumb";
import { isRunning, nameOf } from "../ui/words";
import { VideoRow } from "./Rows";

/** Each state's label, and the class of its tag. */
const STATES: Record<string, [string, string]> = {
  idle: ["Not recording", ""],
  waiting: ["Waiting for its feed", "partial"],
  recording: ["Live", "failed"],
  no_recorder: ["No recorder is running", "blocked"],
};

function ChannelRow({ channel }: { channel: Channel }) {
  const { name, alwaysOn, state, problem, video } = channel;
  const [label, style] = STATES[state] ?? [state, ""];
  const start = () => call(Live.method.startChannel, { channel: name }).then(refreshPage);
  const stop = () => call(Live.method.stopRecording, { video: video?.id }).then(refreshPage);
  const facts = [alwaysOn && "Round the clock", video && nameOf(video), video?.duration && length(video.duration)];
  return (
    <li class="entry">
      <Thumb keyframe={video?.poster?.name} />
      <div class="grow">
        <span class="title">{name}</span>
        <p class="quiet small">{facts.filter(Boolean).join(" · ")}</p>
        {problem && <p class="caution small">{problem}</p>}
      </div>
      <div class="row">
        <span class={`tag ${style}`}>{label}</span>
        {video && (
          <a class="button" href={`${momentUrl(video.id)}?live`}>
            Watch
          </a>
        )}
        {canEdit.value && !alwaysOn && <Button onClick={video ? stop : start}>{video ? "Stop" : "Record"}</Button>}
      </div>
    </li>
  );
}

export function LivePage() {
  useTitle("Live");
  const underWay = { states: [State.INDEXING], newestFirst: true };
  const loaded = useLive("live", (signal) =>
    Promise.all([call(Live.method.listChannels, {}, signal), call(Library.method.listVideos, underWay, signal)]),
  );
  const [{ channels = [] } = {}, { videos = [] } = {}] = loaded.value ?? [];
  const others = videos.filter((video) => isRunning(video) && !video.recording?.channel);
  return (
    <div class="page narrow">
      <h1>Live</h1>
      <Problem of={loaded} />
      {loaded.value && channels.length + others.length === 0 && (
        <Empty icon="live" title="Nothing is being recorded">
          <p>Channels are added in the server's settings. Files that are still being written appear here too.</p>
        </Empty>
      )}
      <ul class="card list" aria-label="Channels" hidden={channels.length === 0}>
        {channels.map((channel) => (
          <ChannelRow key={channel.name} channel={channel} />
        ))}
      </ul>
      {others.length > 0 && <h2 class="section">Files that are still arriving</h2>}
      <ul class="card list" aria-label="Recordings" hidden={others.length === 0}>
        {others.map((video) => (
          <VideoRow key={video.id} video={video} onChange={loaded.refresh} />
        ))}
      </ul>
    </div>
  );
}
