import { fromBinary } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { type Session, SessionSchema } from "v1/editing";
import { credentials, post } from "./client";
import { loadTrackSpecs } from "./tracks";

/** Undefined until the server has answered. Its role is empty if the server wants a token. */
export const session = signal<Session>();

export const isAdmin = computed(() => ["admin", "owner"].includes(session.value?.role ?? ""));
export const canEdit = computed(() => isAdmin.value || session.value?.role === "editor");

export async function signIn(given = credentials.peek()): Promise<boolean> {
  credentials.value = given;
  const response = await post("/session");
  const answer = fromBinary(SessionSchema, new Uint8Array(await response.arrayBuffer()));
  if (answer.role) await loadTrackSpecs();
  else credentials.value = { ...given, token: "" };
  session.value = answer;
  return Boolean(answer.role);
}

export const signOut = () => signIn({ ...credentials.peek(), token: "" });
