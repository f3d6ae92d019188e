import { useSyncExternalStore } from "react";

// Every call that needs a fresh sign-in waits on the same question, which `ConfirmPassword` puts to the person.

let waiting: ((confirmed: boolean) => void)[] = [];
const listeners = new Set<() => void>();

function setWaiting(next: typeof waiting) {
  waiting = next;
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    // Signed out with the question open: the calls must not go ahead for whoever signs in next.
    if (listeners.size === 0) answer(false);
  };
}

export const askForPassword = () => new Promise<boolean>((resolve) => setWaiting([...waiting, resolve]));

export function answer(confirmed: boolean) {
  waiting.forEach((resolve) => resolve(confirmed));
  setWaiting([]);
}

export const useIsAsking = () => useSyncExternalStore(subscribe, () => waiting.length > 0);
