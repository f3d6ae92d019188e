import { useSyncExternalStore } from "react";

/** A value kept in the browser and shared by all who use it. It still works, unsaved, where storage is blocked. */
export function stored<T>(name: string, initial: T, area: "localStorage" | "sessionStorage" = "localStorage") {
  const key = `sayso.${name}`;
  const listeners = new Set<() => void>();
  let value = initial;
  try {
    value = JSON.parse(window[area].getItem(key) ?? "null") ?? initial;
  } catch {
    // Blocked or garbled: start from the initial value.
  }

  const get = () => value;

  function set(next: T) {
    value = next;
    listeners.forEach((listener) => listener());
    try {
      window[area].setItem(key, JSON.stringify(next));
    } catch {
      // Blocked or full: the value lasts until the page closes.
    }
  }

  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  const useValue = () => useSyncExternalStore(subscribe, get);

  return { get, set, useValue };
}
