import { fromBinary } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { type Session, SessionSchema } from "v1/editing";
import { credentials, post } from "./client";

/** Undefined until the server has answered. Its role is empty if the server wants a token. */
export const session = signal<Session>();

export const isAdmin = computed(() => ["admin", "owner"].includes(session.value?.role ?? ""));
export const canEdit = computed(() => isAdmin.value || session.value?.role === "editor");

export async function signIn(given = credentials.peek()): Promise<boolean> {
  credentials.value = given;
  const response = await post("/session");
  session.value = fromBinary(SessionSchema, new Uint8Array(await response.arrayBuffer()));
  if (!session.value.role) credentials.value = { ...given, token: "" };
  return Boolean(session.value.role);
}

export const signOut = () => signIn({ ...credentials.peek(), token: "" });
