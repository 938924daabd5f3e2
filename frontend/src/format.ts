/** Numbers and dates, in the reader's locale. */

export const count = (value: number) => Math.round(value).toLocaleString();

export const counted = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A model is never certain, so a probability is not rounded up to 100% or down to 0%. */
export function probability(value: number): string {
  if (value > 0.99) return "> 99%";
  return value < 0.01 ? "< 1%" : `${Math.round(value * 100)}%`;
}

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function place(longitude: number, latitude: number): string {
  const part = (degrees: number, sides: string) =>
    `${Math.abs(degrees).toFixed(3)}° ${sides[degrees < 0 ? 1 : 0]}`;
  return `${part(latitude, "NS")}, ${part(longitude, "EW")}`;
}
