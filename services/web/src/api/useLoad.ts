import { useEffect, useRef, useState } from "preact/hooks";
import { hasReason } from "./client";

interface State<T> {
  value?: T;
  error?: Error;
  /** It stays false during a refresh, which the user did not ask for. */
  loading: boolean;
}

export type Loaded<T> = State<T> & {
  /** Loads again, and shows that it does. */
  reload: () => void;
  /** Loads again unnoticed. If the server is away or busy, what is shown stays. */
  refresh: () => void;
};

interface LiveOptions<T> {
  /** Says whether the value shows work in progress, which is followed more closely. */
  hurry?: (value: T) => boolean;
}

const HEARTBEAT_MS = 3000;
const HURRIED_MS = 700;

const refreshers = new Set<() => void>();

/** Loads again whenever `key` changes. The last value stays meanwhile, and a late answer to an old key is dropped. */
export function useLoad<T>(key: string, load: (signal: AbortSignal) => Promise<T>): Loaded<T> {
  const [state, setState] = useState<State<T> & { key?: string }>({ loading: true });
  const latest = useRef({ key, load, control: new AbortController() });
  Object.assign(latest.current, { key, load });

  const start = (quietly: boolean) => {
    const { key, load } = latest.current;
    const control = new AbortController();
    latest.current.control.abort();
    latest.current.control = control;
    const settle = (next: (old: typeof state) => State<T>) => {
      if (!control.signal.aborted) setState((old) => ({ value: old.value, ...next(old), key }));
    };
    const succeed = (value: T) => settle(() => ({ value, loading: false }));
    const fail = (error: Error) => {
      const willPass = quietly && hasReason(error, "UNAVAILABLE", "LIMIT_EXCEEDED", "UNAUTHENTICATED");
      settle((old) => (willPass && !old.loading ? old : { error, loading: false }));
    };
    if (!quietly) settle(() => ({ loading: true }));
    load(control.signal).then(succeed, fail);
  };

  useEffect(() => {
    start(false);
    return () => latest.current.control.abort();
  }, [key]);
  const current = state.key === key ? state : { value: state.value, loading: true };
  return { ...current, reload: () => start(false), refresh: () => start(true) };
}

/** Loads as useLoad does, and then keeps the value true: every few seconds, and at each call of refreshPage. */
export function useLive<T>(
  key: string,
  load: (signal: AbortSignal) => Promise<T>,
  { hurry }: LiveOptions<T> = {},
): Loaded<T> {
  const pending = useRef(0);
  const counted = async (signal: AbortSignal) => {
    pending.current++;
    return load(signal).finally(() => pending.current--);
  };
  const loaded = useLoad(key, counted);
  const period = loaded.value !== undefined && hurry?.(loaded.value) ? HURRIED_MS : HEARTBEAT_MS;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || pending.current || loaded.refresh(), period);
    refreshers.add(loaded.refresh);
    return () => {
      clearInterval(timer);
      refreshers.delete(loaded.refresh);
    };
  }, [period]);
  return loaded;
}

/** Brings all that is live on the page up to date now. */
export function refreshPage(): void {
  for (const refresh of refreshers) refresh();
}

addEventListener("online", refreshPage);
addEventListener("visibilitychange", () => document.hidden || refreshPage());
