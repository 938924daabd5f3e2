/** Numbers and dates, in the reader's locale. */

import { t, tn } from "./i18n";

export const count = (value: number) => Math.round(value).toLocaleString();

export const decimal = (value: number, digits: number) =>
  value.toLocaleString(undefined, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const percentage = (share: number) => share.toLocaleString(undefined, { style: "percent" });

/** A model is never certain, so a probability is not rounded up to 100% or down to 0%. */
export function probability(value: number): string {
  if (value > 0.99) return `> ${percentage(0.99)}`;
  return value < 0.01 ? `< ${percentage(0.01)}` : percentage(value);
}

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function place(longitude: number, latitude: number): string {
  const sized = (degrees: number) => ({ degrees: decimal(Math.abs(degrees), 3) });
  const [y, x] = [sized(latitude), sized(longitude)];
  return [
    latitude < 0 ? t("{degrees}° S", y) : t("{degrees}° N", y),
    longitude < 0 ? t("{degrees}° W", x) : t("{degrees}° E", x),
  ].join(", ");
}

/** A calendar date, such as 2024-05-31, which is the same in every time zone. */
export const day = (iso: string) =>
  new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

const rounded = (value: number, digits = 2) =>
  value.toLocaleString(undefined, { maximumSignificantDigits: digits });

export function bytes(value: number): string {
  const units = [t("bytes"), t("kB"), t("MB"), t("GB"), t("TB")];
  const power = Math.min(Math.floor(Math.log10(value || 1) / 3), units.length - 1);
  return `${rounded(value / 1000 ** power, 3)} ${units[power]}`;
}

export const measure = (value: number) => (value < 10 ? rounded(value) : count(value));

export const metres = (value: number) => t("{number}\u00a0m", { number: measure(value) });

export const squareMetres = (value: number) => t("{number}\u00a0m²", { number: count(value) });

export const squareKm = (value: number) => t("{number} km²", { number: measure(value) });

export const resolution = (metres: number) =>
  metres < 0.995
    ? t("{number} cm", { number: rounded(metres * 100) })
    : t("{number} m", { number: rounded(metres) });

export const clock = (seconds: number) =>
  seconds < 60
    ? t("{number} s", { number: measure(seconds) })
    : t("{number} min", { number: measure(seconds / 60) });

/** An estimate, no more exact than it deserves. */
export function duration(seconds: number): string {
  if (seconds < 7.5) return t("a few seconds");
  if (seconds < 55)
    return tn("about {count} second", "about {count} seconds", Math.round(seconds / 5) * 5);
  if (seconds < 90 * 60) return tn("about {count} minute", "about {count} minutes", seconds / 60);
  const hours = Math.round(seconds / 1800) / 2;
  return tn("about {count} hour", "about {count} hours", hours, { count: rounded(hours, 3) });
}

const COMPASS = [
  t("north"),
  t("north-east"),
  t("east"),
  t("south-east"),
  t("south"),
  t("south-west"),
  t("west"),
  t("north-west"),
];

export const direction = (east: number, north: number) =>
  COMPASS.at(Math.round((Math.atan2(east, north) / Math.PI) * 4));

/** Such as "a, b and c". Eaves' own English is British, with no comma before the "and". */
export function listed(words: string[]): string {
  const { lang } = document.documentElement;
  return new Intl.ListFormat(lang === "en" ? "en-GB" : lang).format(words);
}
