/** The classes that can be corrected, and the history, in words. */

import { config, swatch } from "../config";
import { count } from "../format";
import { t, tn } from "../i18n";
import { tally } from "../register/words";
import { TYPES } from "../summary/classes";
import type { Change, Correctable } from "./actions";

export const TITLES: Record<Correctable, string> = {
  use: t("Use"),
  use_type: t("Type"),
  shape: t("Shape"),
};

/** Where a building's class comes from. */
export const ORIGINS: Record<string, string> = {
  recorded: t("recorded"),
  predicted: t("predicted"),
  corrected: t("corrected"),
};

const NOUNS: Record<Correctable, string> = {
  use: t("use"),
  use_type: t("type"),
  shape: t("shape"),
};

export function labelOf(field: Correctable, value: string): string {
  return field === "use_type" && value
    ? (TYPES.find((type) => type.value === value)?.label ?? value)
    : swatch(field === "shape" ? field : "use", value).label;
}

export function classesOf(field: Correctable): string[] {
  return field === "use_type"
    ? Object.values(config.typesOfUse).flat()
    : config.legends[field].map(({ value }) => value);
}

export const author = ({ user }: Change) => user ?? t("Command line");

/** The field that a correction set, and its value: empty if it withdrew one. */
export const subjectOf = (values: unknown) =>
  Object.entries(values as object)[0] as [Correctable, string];

export function describe(change: Change): string {
  const before = change.before as Record<string, unknown>;
  const after = change.after as Record<string, unknown>;
  const buildings = change.building_count;
  switch (change.action) {
    case "imported":
      return t("Imported {file}", { file: after.file });
    case "detected":
      return t("Detected in imagery");
    case "classified":
      return t("Classified");
    case "corrected": {
      const [field, value] = subjectOf(after);
      const words = { field: NOUNS[field], value: labelOf(field, value) };
      return value
        ? tn(
            "Set the {field} of {count} building to “{value}”",
            "Set the {field} of {count} buildings to “{value}”",
            buildings,
            words,
          )
        : tn(
            "Withdrew the corrected {field} of {count} building",
            "Withdrew the corrected {field} of {count} buildings",
            buildings,
            words,
          );
    }
    case "altered":
      return t("Changed the register: {changes}", { changes: tally(after) });
    case "edition":
      return t("Newer edition, {file}: {changes}", {
        file: after.file,
        changes: tally(after) || t("no building changed"),
      });
    case "undone": {
      if (!Object.keys(NOUNS).some((field) => field in before))
        return t("Reverted: {changes}", { changes: tally(before) || t("a newer edition") });
      const [field, value] = subjectOf(before);
      const words = { field: NOUNS[field], value: labelOf(field, value) };
      return value
        ? tn(
            "Undid “{value}” for {count} building",
            "Undid “{value}” for {count} buildings",
            buildings,
            words,
          )
        : tn(
            "Undid the withdrawn {field} for {count} building",
            "Undid the withdrawn {field} for {count} buildings",
            buildings,
            words,
          );
    }
    default:
      return Object.entries(after)
        .map(([field, value]) => {
          if (field === "deleted") return value ? t("Deleted") : t("Restored");
          return t("Changed the {field} from “{before}” to “{after}”", {
            field,
            before: before[field] ?? t("none"),
            after: value ?? t("none"),
          });
        })
        .join(". ");
  }
}

/** What the buildings were before a correction, the commonest class first. */
export function formerClasses(change: Change): string {
  const [field] = subjectOf(change.after);
  const counts = (change.before as Record<string, Record<string, number>>)[field] ?? {};
  return Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([value, many]) => labelOf(field, value) + (change.building ? "" : ` (${count(many)})`))
    .join(", ");
}
