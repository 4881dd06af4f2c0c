import { base64Decode } from "@bufbuild/protobuf/wire";
import { useEffect } from "preact/hooks";
import { Search } from "v1/search";
import { call } from "../api/client";
import { type Loaded, useLoad } from "../api/useLoad";
import { attempt } from "../shell/notices";
import { go, remember, rewriteAddress, route, visitId } from "../shell/route";
import { savePicture } from "./picture";
import { currentQuestion, labelOf, type SavedMarks, savedMarks, searchUrl } from "./question";

const MAX_MARKS_IN_ADDRESS = 10;

/**
 * Keeps a search's address short enough to send, by saving its marks on the server once there are many.
 * While the marks that an address names have yet to be fetched, it returns the state of that.
 */
export function useShortAddress(): Loaded<unknown> | undefined {
  const address = route.value;
  useEffect(() => {
    const picture = /^#picture=([\w-]+)$/.exec(address.hash)?.[1];
    if (picture) attempt(() => movePictureToServer(picture));
    // If that fails, the address is long but right, and the next mark tries again.
    else if (address.searchParams.getAll("mark").length > MAX_MARKS_IN_ADDRESS) moveMarksToServer().catch(() => {});
  }, [address]);

  const id = address.searchParams.get("marks");
  const isMissing = id !== null && !savedMarks();
  const fetched = useLoad(`${id} ${visitId()}`, async (signal) => isMissing && fetchMarks(id, signal));
  return isMissing ? fetched : undefined;
}

/** The first release put the whole picture in the address. */
async function movePictureToServer(encoded: string): Promise<void> {
  const visit = visitId();
  const picture = await savePicture(base64Decode(encoded));
  if (visit === visitId()) go(searchUrl({ ...currentQuestion(), picture }), { replace: true });
}

async function moveMarksToServer(): Promise<void> {
  const visit = visitId();
  const { marks, ...rest } = currentQuestion();
  const { id } = await call(Search.method.saveSearchInput, { input: { marks: marks.map(labelOf) } });
  if (visit !== visitId()) return;
  remember("marks", { id, marks } satisfies SavedMarks);
  const short = new URL(searchUrl(rest), location.href);
  short.searchParams.set("marks", id);
  rewriteAddress(short.href);
}

async function fetchMarks(id: string, signal: AbortSignal): Promise<void> {
  const labels = (await call(Search.method.getSearchInput, { id }, signal)).marks;
  const marks = labels.map(({ video, start, end, absent }) => ({
    video,
    start: Number(start),
    end: Number(end),
    right: !absent,
  }));
  remember("marks", { id, marks } satisfies SavedMarks);
}
