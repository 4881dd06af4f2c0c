import { type Signal, signal } from "@preact/signals";

const personal = new Map<Signal<unknown>, unknown>();

/** Returns a value that this browser remembers and its tabs share, whoever is signed in. */
export function storedForAll<T>(name: string, initial: T): Signal<T> {
  const key = `rushes.${name}`;
  const read = (): T => JSON.parse(localStorage.getItem(key) ?? JSON.stringify(initial));
  const value = signal(read());
  value.subscribe((now) => localStorage.setItem(key, JSON.stringify(now)));
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = read();
  });
  return value;
}

/** Returns a value that this browser remembers and its tabs share, until its user signs out. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const value = storedForAll(name, initial);
  personal.set(value, initial);
  return value;
}

export function forgetStored(): void {
  for (const [value, initial] of personal) value.value = initial;
}
