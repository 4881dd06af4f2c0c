import { type Signal, signal } from "@preact/signals";

/** A value that this browser remembers, and that its tabs share. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const key = `rushes.${name}`;
  const read = (): T => JSON.parse(localStorage.getItem(key) ?? JSON.stringify(initial));
  const value = signal(read());
  value.subscribe((now) => localStorage.setItem(key, JSON.stringify(now)));
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = read();
  });
  return value;
}
