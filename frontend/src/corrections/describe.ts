/** The classes that can be corrected, and the history, in words. */

import { config, swatch } from "../config";
import { count, counted } from "../format";
import { tally } from "../register/words";
import type { Change, Correctable } from "./actions";

export const NOUNS: Record<Correctable, string> = { use: "use", use_type: "type", shape: "shape" };

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function labelOf(field: Correctable, value: string): string {
  return field === "use_type" && value
    ? capitalised(value)
    : swatch(field === "shape" ? field : "use", value).label;
}

export function classesOf(field: Correctable): string[] {
  return field === "use_type"
    ? Object.values(config.typesOfUse).flat()
    : config.legends[field].map(({ value }) => value);
}

export const author = ({ user }: Change) => user ?? "Command line";

/** The field that a correction set, and its value: empty if it withdrew one. */
export const subjectOf = (values: unknown) =>
  Object.entries(values as object)[0] as [Correctable, string];

export function describe(change: Change): string {
  const before = change.before as Record<string, unknown>;
  const after = change.after as Record<string, unknown>;
  const buildings = counted(change.building_count, "building");
  switch (change.action) {
    case "imported":
      return `Imported ${after.file}`;
    case "detected":
      return "Detected in imagery";
    case "classified":
      return "Classified";
    case "corrected": {
      const [field, value] = subjectOf(after);
      if (!value) return `Withdrew the corrected ${NOUNS[field]} of ${buildings}`;
      return `Set the ${NOUNS[field]} of ${buildings} to “${labelOf(field, value)}”`;
    }
    case "altered":
      return `Changed the register: ${tally(after)}`;
    case "edition":
      return `Newer edition, ${after.file}: ${tally(after) || "no building changed"}`;
    case "undone": {
      if (!Object.keys(NOUNS).some((field) => field in before))
        return `Reverted: ${tally(before) || "a newer edition"}`;
      const [field, value] = subjectOf(before);
      const undone = value ? `“${labelOf(field, value)}”` : `the withdrawn ${NOUNS[field]}`;
      return `Undid ${undone} for ${buildings}`;
    }
    default:
      return Object.entries(after)
        .map(([field, value]) => {
          if (field === "deleted") return value ? "Deleted" : "Restored";
          return `Changed the ${field} from “${before[field] ?? "none"}” to “${value ?? "none"}”`;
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
