import { useLayoutEffect, useMemo } from "preact/hooks";
import { Library } from "v1/library";
import { State, type Video } from "v1/video";
import { ApiError, call } from "../api/client";
import { detectorsVersion } from "../api/jobs";
import { useLoad, usePolling } from "../api/useLoad";
import { HitSteps } from "../search/HitSteps";
import { useTitle } from "../shell/route";
import { Empty, Problem } from "../ui/Empty";
import { nameOf } from "../ui/words";
import { useAddress } from "./address";
import { Controls } from "./Controls";
import { Desk, DeskContext } from "./desk";
import { Heading } from "./Heading";
import { Inheritance } from "./Inheritance";
import { useKeys } from "./keys";
import { Panels } from "./Panels";
import { Player } from "./Player";
import { Stages } from "./Stages";
import { Timeline } from "./timeline/Timeline";

function Workspace({ video }: { video: Video }) {
  const desk = useMemo(() => new Desk(video), []);
  useLayoutEffect(() => {
    desk.video.value = video;
  }, [desk, video]);
  const loaded = useLoad(`${video.state} ${Math.round(10 * video.progress)} ${detectorsVersion.value}`, () =>
    desk.load(),
  );
  usePolling(
    useLoad("changes", () => desk.catchUp()),
    5000,
  );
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

export function VideoPage({ id }: { id: string }) {
  const found = useLoad(id, (signal) => call(Library.method.getVideo, { video: id }, signal));
  const video = found.value;
  usePolling(found, video?.state === State.INDEXING ? 1000 : 10_000);
  if (video?.searchable) return <Workspace key={`${video.duration} ${video.frameRate}`} video={video} />;
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">{video ? nameOf(video) : "Video"}</h1>
        <HitSteps />
      </div>
      {found.error instanceof ApiError && found.error.reason === "NOT_FOUND" ? (
        <Empty icon="film" title="It is not in the library">
          <p>It may have been deleted.</p>
        </Empty>
      ) : (
        <Problem of={found} />
      )}
      {video && (
        <Empty icon="film" title={video.error ? "It could not be indexed" : "It is still being indexed"}>
          <p>{video.error}</p>
        </Empty>
      )}
      {video && <Stages video={video} onChange={found.reload} />}
    </div>
  );
}
