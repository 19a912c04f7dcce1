// Values that come from the worker or the server, as signals.

import { type ReadonlySignal, batch, effect, signal } from "@preact/signals";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Gives nothing where there is nothing to load. */
type Load<T> = () => Promise<T> | undefined;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns a function that makes it ignore the outcome. */
function deliver<T>(load: Load<T>, receive: (loaded: Loaded<T>) => void): () => void {
  let wanted = true;
  const loading = load();
  if (!loading) receive({});
  loading?.then(
    (value) => wanted && receive({ value }),
    (error) => wanted && receive({ error: messageOf(error) }),
  );
  return () => (wanted = false);
}

export interface Resource<T> {
  data: ReadonlySignal<T | undefined>;
  error: ReadonlySignal<string | undefined>;
}

/**
 * Loads again whenever a signal changes that `load` reads before its first `await`.
 * The old value stays meanwhile, so that nothing flickers.
 */
export function resource<T>(load: Load<T>): Resource<T> {
  const data = signal<T>();
  const error = signal<string>();
  effect(() =>
    deliver(load, (loaded) =>
      batch(() => {
        data.value = loaded.value;
        error.value = loaded.error;
      }),
    ),
  );
  return { data, error };
}

/** The same for one component, which names what `load` depends on. */
export function useLoaded<T>(load: Load<T>, dependencies: unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  // `useEffect` would wait for the next frame.
  useLayoutEffect(() => deliver(load, setLoaded), dependencies);
  return loaded;
}
