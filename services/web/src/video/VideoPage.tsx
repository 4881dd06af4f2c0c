import { useLayoutEffect, useMemo } from "preact/hooks";
import { Library } from "v1/library";
import { Playback_Source, State, type Video } from "v1/video";
import { call, hasReason } from "../api/client";
import { useLive, useLoad } from "../api/useLoad";
import { HitSteps } from "../search/HitSteps";
import { useTitle } from "../shell/route";
import { draftsOf } from "../ui/draft";
import { Empty, Problem } from "../ui/Empty";
import { UnsavedWords } from "../ui/Unsaved";
import { isRunning, nameOf } from "../ui/words";
import { useAddress } from "./address";
import { Controls } from "./Controls";
import { Desk, DeskContext } from "./desk";
import { Heading } from "./Heading";
import { Inheritance } from "./Inheritance";
import { useKeys } from "./keys";
import { Panels } from "./Panels";
import { Player } from "./Player";
import { RecordPage } from "./RecordPage";
import { hasResult, Stages } from "./Stages";
import { Timeline } from "./timeline/Timeline";

function Workspace({ video }: { video: Video }) {
  const desk = useMemo(() => new Desk(video), []);
  useLayoutEffect(() => desk.follow(video), [desk, video]);
  const results = [video.runId, video.state, Math.round(10 * video.progress), video.stages.filter(hasResult).length];
  const loaded = useLoad(results.join(" "), () => desk.load());
  useLive("changes", async () => {
    if (loaded.error) loaded.refresh();
    else if (!loaded.loading) await Promise.all([desk.catchUp(), desk.followDetectors()]);
  });
  const isLive = () => desk.playback.peek()?.source === Playback_Source.LIVE;
  useLoad(`${video.duration} ${video.recording?.state}`, async () => isLive() && desk.loadPlayback());
  useLive("recording", async () => isLive() && !loaded.loading && desk.followRecording());
  useAddress(desk);
  useKeys(desk);
  useTitle(nameOf(video));
  return (
    <DeskContext.Provider value={desk}>
      <div class="workspace">
        <Heading />
        <section class="viewer" aria-label="Player">
          <Problem of={loaded} />
          <Inheritance />
          <Player />
          <Controls />
        </section>
        <Timeline />
        <Panels />
      </div>
    </DeskContext.Provider>
  );
}

function whyNotYet(video: Video): string {
  if (video.error) return "It could not be indexed";
  return isRunning(video) ? "It is waiting for its first picture" : "It is still being indexed";
}

export function VideoPage({ id }: { id: string }) {
  const found = useLive(id, (signal) => call(Library.method.getVideo, { video: id }, signal), {
    hurry: (video) => video.state === State.INDEXING,
  });
  const isGone = hasReason(found.error, "NOT_FOUND");
  const video = isGone ? undefined : found.value;
  if (video?.searchable) {
    return <Workspace key={`${video.recording ? "growing" : video.duration} ${video.frameRate}`} video={video} />;
  }
  if (video?.state === State.NO_MEDIA) return <RecordPage video={video} onChange={found.refresh} />;
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">{video ? nameOf(video) : "Video"}</h1>
        <HitSteps />
      </div>
      {isGone ? (
        <Empty icon="film" title="It is not in the library">
          <p>It may have been deleted, or its link cut short when it was sent.</p>
          <a class="button primary" href="/library">
            Go to the library
          </a>
        </Empty>
      ) : (
        <Problem of={found} />
      )}
      {video && (
        <Empty icon="film" title={whyNotYet(video)}>
          <p>{video.error || video.recording?.problem}</p>
        </Empty>
      )}
      {video && <Stages video={video} onChange={found.reload} />}
      {isGone && draftsOf(`${id} `).map(([key, unsaved]) => <UnsavedWords key={key} id={key} of={unsaved} />)}
    </div>
  );
}
