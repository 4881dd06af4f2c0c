import { useEffect, useState } from "preact/hooks";

interface State<T> {
  value?: T;
  error?: Error;
  loading: boolean;
}

export type Loaded<T> = State<T> & { reload: () => void };

/** Loads again whenever `key` changes. The last value stays meanwhile, and a late answer to an old key is dropped. */
export function useLoad<T>(key: string, load: (signal: AbortSignal) => Promise<T>): Loaded<T> {
  const [state, setState] = useState<State<T>>({ loading: true });
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const control = new AbortController();
    const settle = (next: State<T>) => control.signal.aborted || setState((old) => ({ value: old.value, ...next }));
    settle({ loading: true });
    load(control.signal).then(
      (value) => settle({ value, loading: false }),
      (error) => settle({ error, loading: false }),
    );
    return () => control.abort();
  }, [key, turn]);
  return { ...state, reload: () => setTurn((old) => old + 1) };
}

/** Loads again some time after each answer. */
export function usePolling({ loading, reload }: Loaded<unknown>, milliseconds: number): void {
  useEffect(() => {
    const timer = loading ? undefined : setTimeout(reload, milliseconds);
    return () => clearTimeout(timer);
  }, [loading, milliseconds]);
}
