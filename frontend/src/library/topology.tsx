/** The four classes of a silhouette, in a planner's words. A glyph tells them apart, not a colour. */

import type { Entry, Topology } from "../api/client";
import { t } from "../i18n";
import { Choice } from "../shell/controls";
import { sideClass, topClass, update } from "../state/route";

const CLASSES: Record<Topology, { label: string; top: string; side: string; glyph: string }> = {
  hole: {
    label: t("Hole"),
    top: t("a courtyard"),
    side: t("an opening"),
    glyph: "M1 1h10v10H1zM4 4v4h4V4z",
  },
  separated: {
    label: t("Separated"),
    top: t("separate parts"),
    side: t("separate parts"),
    glyph: "M0 1h5v10H0zM7 4h5v7H7z",
  },
  concave: {
    label: t("Concave"),
    top: t("wings or bays"),
    side: t("towers, steps or arches"),
    glyph: "M1 1h3v6h4V1h3v10H1z",
  },
  convex: {
    label: t("Convex"),
    top: t("a compact plan"),
    side: t("a plain profile"),
    glyph: "M1 2h10v9H1z",
  },
};

const classIn = (text: string) =>
  (Object.keys(CLASSES) as Topology[]).filter((each) => each === text);

const labelOf = (topology: Topology) => CLASSES[topology].label;

/** A sentence on how two silhouettes compare. */
export function likeness(view: "top" | "side", first: Topology, second: Topology): string {
  const seen = view === "top" ? t("From above") : t("From the side");
  const [one, other] = [CLASSES[first][view], CLASSES[second][view]];
  return first === second
    ? t("{seen}, both show {form}.", { seen, form: one })
    : t("{seen}, yours shows {one}; the match shows {other}.", { seen, one, other });
}

export function Class({ of }: { of: Topology }) {
  return (
    <span class="topology">
      <svg viewBox="0 0 12 12" aria-hidden="true">
        <path d={CLASSES[of].glyph} />
      </svg>
      {labelOf(of)}
    </span>
  );
}

export function Classes({ model: { top, side } }: { model: Entry }) {
  return (
    <small
      class="topologies"
      title={t("{top} from above, {side} from the side", {
        top: labelOf(top),
        side: labelOf(side).toLocaleLowerCase(),
      })}
    >
      <Class of={top} />
      <Class of={side} />
    </small>
  );
}

/** The filter as the API takes it. */
export const classQuery = () => ({ top: classIn(topClass.value), side: classIn(sideClass.value) });

export function ClassFilters() {
  const options = (view: "top" | "side") => [
    { value: "", label: t("Any") },
    ...Object.entries(CLASSES).map(([value, words]) => ({
      value,
      label: `${words.label}: ${words[view]}`,
    })),
  ];
  const anew = { from: null, match: null };
  return (
    <>
      <Choice
        label={t("From above")}
        value={topClass.value}
        options={options("top")}
        onChange={(top) => update({ top, ...anew })}
      />
      <Choice
        label={t("From the side")}
        value={sideClass.value}
        options={options("side")}
        onChange={(side) => update({ side, ...anew })}
      />
    </>
  );
}
