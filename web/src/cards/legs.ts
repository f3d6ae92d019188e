import type { Step } from "./types";

/** What a person thinks of as one order: a step, or all the slices of one. */
export interface Leg {
  /** Counted from 1, as shown. */
  number: number;
  step: Step;
  slices: Step[];
  quantity: number;
  /** The numbers of the legs that it waits for. */
  after: number[];
}

/** Adds decimals without showing binary noise. */
export const total = (figures: number[]) => Number(figures.reduce((sum, each) => sum + each, 0).toPrecision(15));

export function legsOf(steps: Step[]): Leg[] {
  const keys = steps.map(({ action, role, order_id, terms }) =>
    action === "place" ? JSON.stringify([role, { ...terms, quantity: 0 }]) : order_id,
  );
  const distinct = [...new Set(keys)];
  return distinct.map((key, index) => {
    const slices = steps.filter((_, place) => keys[place] === key);
    const after = slices.flatMap((step) => step.after.map((place) => distinct.indexOf(keys[place]!) + 1));
    return {
      number: index + 1,
      step: slices[0]!,
      slices,
      quantity: total(slices.map((step) => step.terms.quantity)),
      after: [...new Set(after)],
    };
  });
}

/** The order that a ticket in one instrument is about, as against the cancels before it and the exits after it. */
export const mainLeg = (legs: Leg[]) => legs.find(({ step }) => step.action !== "cancel") ?? legs[0]!;

export function linkOf(legs: Leg[]) {
  const roles = legs.filter(({ step }) => step.action === "place").map(({ step }) => step.role);
  return roles.includes("entry") ? "bracket" : roles.includes("target") ? "oco" : undefined;
}
