import { computed, signal } from "@preact/signals";
import { Editing, type Session, SessionSchema } from "v1/editing";
import { call, clientId, credentials, hasReason, post, read } from "./client";
import { forgetStored, storedForAll } from "./stored";
import { loadTrackSpecs } from "./tracks";

/** Undefined until the server has answered, and null while nobody is signed in. */
export const session = signal<Session | null>();
/** True while the server does not answer. */
export const isOffline = signal(false);

export const isAdmin = computed(() => ["admin", "owner"].includes(session.value?.role ?? ""));
export const canEdit = computed(() => isAdmin.value || session.value?.role === "editor");

const CHECK_TIMEOUT_MS = 15_000;
const cleanUps: (() => void)[] = [];
const unsavedChecks: (() => boolean)[] = [];
/** Whose things this browser and this tab hold. They outlast a withdrawn token, for the same person's return. */
const browserUser = storedForAll<string | null>("user", null);
const TAB_USER = "rushes.user";

/** Registers a way to forget something of the user's, for when they sign out or somebody else signs in. */
export function onSignOut(forget: () => void): void {
  cleanUps.push(forget);
}

/** Registers a test for work that would be lost. While it holds, signing out and closing the tab ask first. */
export function guardUnsaved(isUnsaved: () => boolean): void {
  unsavedChecks.push(isUnsaved);
}

export const hasUnsavedWork = () => unsavedChecks.some((isUnsaved) => isUnsaved());

function forgetTab(): void {
  for (const forget of cleanUps) forget();
  sessionStorage.clear();
}

/** Ends access without the server's help, so that it works when the network is down. */
function lock(): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs TLS, and a laptop has none.
  document.cookie = "rushes-viewing=; path=/media; max-age=0";
  session.value = null;
}

function admit(answer: Session): void {
  const { token, name } = credentials.peek();
  // A person who is given a new token is still the same person. A server with no tokens has only one user.
  const user = token && ((!answer.named && name) || answer.author);
  const isAnother = (earlier: string | null) => !session.peek() && earlier !== null && earlier !== user;
  if (isAnother(sessionStorage.getItem(TAB_USER))) forgetTab();
  if (isAnother(browserUser.value)) forgetStored();
  browserUser.value = user;
  sessionStorage.setItem(TAB_USER, user);
  session.value = answer;
}

/** Signs in with the credentials that the browser holds. Resolves to whether the server knows them. */
export async function resumeSession(): Promise<boolean> {
  const { token } = credentials.peek();
  const answer = await read(await post("/session"), SessionSchema);
  if (answer.role) await loadTrackSpecs();
  if (token !== credentials.peek().token) {
    lock(); // Another tab signed out meanwhile, and this answer has set the cookie again.
    return resumeSession();
  }
  if (answer.role) {
    admit(answer);
    return true;
  }
  credentials.value = { ...credentials.peek(), token: "" };
  lock();
  return false;
}

export function signIn(token: string, name: string): Promise<boolean> {
  credentials.value = { token, name };
  return resumeSession();
}

/** Ends the session in every tab, and leaves nothing of it for the next person. */
export function signOut(): void {
  credentials.value = { token: "", name: "" };
  clientId.value = "";
  lock();
  forgetTab();
  forgetStored();
  browserUser.value = null;
}

/** Notices a server that is away, a token that was withdrawn, and a role or groups that were changed. */
export async function checkSession(): Promise<void> {
  try {
    const { role, groups } = await call(Editing.method.getSession, {}, AbortSignal.timeout(CHECK_TIMEOUT_MS));
    isOffline.value = false;
    if (role !== session.peek()?.role || `${groups}` !== `${session.peek()?.groups}`) await resumeSession();
  } catch (error) {
    isOffline.value = hasReason(error, "UNAVAILABLE");
    if (hasReason(error, "UNAUTHENTICATED")) await resumeSession();
  }
}

addEventListener("storage", ({ key, oldValue, newValue }) => {
  const hasSignedOut = key === "rushes.user" && oldValue && newValue === "null";
  if (hasSignedOut) forgetTab();
  if (key !== "rushes.credentials" || !oldValue || !newValue) return;
  const [before, after] = [JSON.parse(oldValue), JSON.parse(newValue)];
  if (before.token !== after.token) lock();
  // If the server is away, the sign-in page stays, and says so when it is used.
  if (after.token || before.token === after.token) resumeSession().catch(() => {});
});

addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
