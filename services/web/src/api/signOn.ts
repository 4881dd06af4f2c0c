/** Signs in at the company's provider. The server does the talking; the tab keeps what proves that it began this. */
import { SignIn } from "v1/access";
import { call, credentials } from "./client";
import { storedForAll } from "./stored";

const PENDING = "rushes.sign-on";
const RETURN_PATH = "/signed-in";

/** Set by signing out, so that the provider does not let the next person in as the last. */
export const mustAskAgain = storedForAll("ask-again", false);

export async function beginSignOn(): Promise<void> {
  const redirectUri = location.origin + RETURN_PATH;
  const begun = await call(SignIn.method.beginSignIn, { redirectUri, askAgain: mustAskAgain.peek() });
  const { state, nonce, codeVerifier } = begun;
  const from = location.pathname + location.search + location.hash;
  sessionStorage.setItem(PENDING, JSON.stringify({ state, from, request: { redirectUri, nonce, codeVerifier } }));
  location.assign(begun.url);
}

/** If the browser has just come back from the provider, takes up the session and returns the address that it left. */
export async function finishSignOn(): Promise<string | undefined> {
  if (location.pathname !== RETURN_PATH) return undefined;
  const answer = new URLSearchParams(location.search);
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? "null");
  sessionStorage.removeItem(PENDING);
  if (!pending || pending.state !== answer.get("state")) throw new Error("That sign-in was not begun here. Try again.");
  mustAskAgain.value = true; // Until it has worked, since this person may turn out to have no role.
  const code = answer.get("code");
  if (!code) throw new Error(`You were not signed in: ${answer.get("error_description") ?? answer.get("error")}`);
  const { token } = await call(SignIn.method.finishSignIn, { ...pending.request, code });
  credentials.value = { token, name: "" };
  mustAskAgain.value = false;
  return pending.from;
}
