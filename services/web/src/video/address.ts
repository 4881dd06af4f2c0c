import { effect } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { rewriteAddress, route, videoPageUrl } from "../shell/route";
import type { Desk } from "./desk";
import type { Transport } from "./transport";

const REST_MILLISECONDS = 150;

/** An address has times to the millisecond, so each is put back on its frame. */
function showAddress(transport: Transport): void {
  const query = new URLSearchParams(location.search);
  const timeOf = (name: string) => {
    const time = Number.parseFloat(query.get(name) ?? "");
    return Number.isFinite(time) ? transport.timecode.onAFrame(Math.max(time, 0)) : undefined;
  };
  const time = timeOf("t") ?? 0;
  const end = timeOf("end");
  const start = timeOf("start") ?? (end === undefined ? undefined : time);
  transport.show(time);
  transport.clearMarks();
  if (query.has("live")) transport.playLive();
  if (start === undefined || start >= transport.duration) return;
  transport.mark({ start, end: end === undefined ? undefined : Math.max(end, start + transport.frame) });
}

/** The address says which frame to show and what to mark, and follows both whenever the playhead rests. */
export function useAddress({ id, transport }: Desk): void {
  useLayoutEffect(() => showAddress(transport), [route.value, transport]);
  useEffect(
    () =>
      effect(() => {
        if (transport.speed.value) return;
        const times = { t: transport.time.value, start: transport.marked?.start, end: transport.markOut.value };
        const follow = () => location.pathname.endsWith(id) && rewriteAddress(videoPageUrl(id, times));
        const timer = setTimeout(follow, REST_MILLISECONDS);
        return () => clearTimeout(timer);
      }),
    [id, transport],
  );
}
