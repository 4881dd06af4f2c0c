/** Returns an id that cannot be guessed. A browser offers `randomUUID` only over TLS. */
export function randomId(): string {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
