import type { SubmitEvent } from "react";

export type Fields = Record<string, string | undefined>;

/** A submit handler that is given the form's fields by name. */
export const withFields =
  (handle: (fields: Fields, form: HTMLFormElement) => void) => (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(event.currentTarget)) as Fields, event.currentTarget);
  };
