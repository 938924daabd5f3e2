/** A name and a date for a collection, from what its files and their folder are called. */

import type { Chosen } from "../data/chosen";
import { t } from "../i18n";

const DATE = /(?<!\d)((?:19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)/;
const MIN_NAME_LENGTH = 3;

export function suggestedName(sheets: Chosen[]): string {
  const names = sheets.map(({ path }) =>
    path.includes("/") ? path.replace(/\/.*/, "") : path.replace(/\.[^.]*$/, ""),
  );
  const [first = "", last = first] = [names.sort().at(0), names.at(-1)];
  if (first === last) return first;
  const differsAt = first.split("").findIndex((letter, index) => letter !== last[index]);
  // The start that they share, less the sheet number or the word in which they part.
  const shared = differsAt < 0 ? first : first.slice(0, differsAt).replace(/[\W_]*\d*$/, "");
  return shared.length >= MIN_NAME_LENGTH ? shared : t("Orthophotos");
}

/** Only a past date that every sheet bears: a sheet's number can look like one. */
export function suggestedDate(sheets: Chosen[]): string {
  const dates = new Set(
    sheets.map(({ path }) => {
      const [, year, , month, day] = DATE.exec(path) ?? [];
      return year ? `${year}-${month}-${day}` : "";
    }),
  );
  const [date = ""] = dates;
  return dates.size === 1 && new Date(date) <= new Date() ? date : "";
}
