import { signal } from "@preact/signals";
import { Library } from "v1/library";
import type { TrackSpec } from "v1/video";
import { call } from "./client";

/** The tracks of annotations that the server knows, in the order in which to show them. Signing in loads them. */
export const trackSpecs = signal<TrackSpec[]>([]);

export async function loadTrackSpecs(): Promise<void> {
  trackSpecs.value = (await call(Library.method.listAnnotations, {})).tracks;
}

export const trackSpec = (name: string) => trackSpecs.value.find((track) => track.name === name);
