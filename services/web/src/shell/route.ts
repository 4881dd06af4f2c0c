import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";

export const route = signal(new URL(location.href));

export function go(address: string, { replace = false } = {}): void {
  if (replace) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  route.value = new URL(location.href);
  if (!replace) scrollTo(0, 0);
}

export function momentUrl(video: string, start?: number, end?: number): string {
  const times = Object.entries({ t: start, end }).filter(([, time]) => time !== undefined);
  const query = times.map(([name, time]) => `${name}=${Number(time?.toFixed(3))}`).join("&");
  return `/videos/${video}${query && `?${query}`}`;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Rushes`;
  }, [title]);
}

addEventListener("popstate", () => {
  route.value = new URL(location.href);
});

addEventListener("click", (event) => {
  const link = (event.target as Element).closest("a");
  const plain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || event.defaultPrevented);
  if (plain && !link?.target && link?.getAttribute("href")?.startsWith("/")) {
    event.preventDefault();
    go(link.href);
  }
});
