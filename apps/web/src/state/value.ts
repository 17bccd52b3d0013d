import type { Subscribable } from "@farhand/client";
import { useState, useSyncExternalStore } from "react";

export interface Value<T> extends Subscribable<T> {
  set: (value: T) => void;
}

export function createValue<T>(value: T): Value<T> {
  const listeners = new Set<() => void>();
  return {
    subscribe: (listener) => (listeners.add(listener), () => void listeners.delete(listener)),
    snapshot: () => value,
    set: (next) => {
      value = next;
      for (const listener of listeners) listener();
    },
  };
}

export function useLive<T>({ subscribe, snapshot }: Subscribable<T>): T {
  return useSyncExternalStore(subscribe, snapshot);
}

/**
 * A value that outlasts a reload, and that all tabs share. With storage full or refused, it lasts
 * as long as the page.
 */
export function storedValue<T>(name: string, initial: T): Value<T> {
  const key = `farhand.${name}`;
  const read = () => {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? initial;
    } catch {
      return initial;
    }
  };
  const value = createValue(read());
  return {
    snapshot: value.snapshot,
    subscribe: (listener) => {
      const onStorage = (event: StorageEvent) => (event.key ?? key) === key && value.set(read());
      const unsubscribe = value.subscribe(listener);
      addEventListener("storage", onStorage);
      return () => (unsubscribe(), removeEventListener("storage", onStorage));
    },
    set: (next) => {
      value.set(next);
      try {
        if (next === initial) localStorage.removeItem(key);
        else localStorage.setItem(key, JSON.stringify(next));
      } catch {}
    },
  };
}

/** `name` must not change while the component is mounted. */
export function useStored<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value] = useState(() => storedValue(name, initial));
  return [useLive(value), value.set];
}
