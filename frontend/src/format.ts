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

/** A calendar date, such as 2024-05-31, which is the same in every time zone. */
export const day = (iso: string) =>
  new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

const rounded = (value: number, digits = 2) =>
  value.toLocaleString(undefined, { maximumSignificantDigits: digits });

export function bytes(value: number): string {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(value || 1) / 3), units.length - 1);
  return `${rounded(value / 1000 ** power, 3)} ${units[power]}`;
}

export const measure = (value: number) => (value < 10 ? rounded(value) : count(value));

export const squareKm = (value: number) => `${measure(value)} km²`;

export const resolution = (metres: number) =>
  metres < 0.995 ? `${rounded(metres * 100)} cm` : `${rounded(metres)} m`;

export const clock = (seconds: number) =>
  seconds < 60 ? `${measure(seconds)} s` : `${measure(seconds / 60)} min`;

/** An estimate, no more exact than it deserves. */
export function duration(seconds: number): string {
  if (seconds < 7.5) return "a few seconds";
  if (seconds < 55) return `about ${Math.round(seconds / 5) * 5} seconds`;
  if (seconds < 90 * 60) return `about ${counted(Math.round(seconds / 60), "minute")}`;
  return `about ${rounded(Math.round(seconds / 1800) / 2, 3)} hours`;
}
