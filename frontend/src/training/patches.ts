/** Patches of roof and of other ground, drawn on the map. This browser keeps them, by imagery. */

import L from "leaflet";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { areaShape, drawArea } from "../map/area";
import type { Canvas } from "../map/canvas";
import type { Imagery } from "../state/collections";
import { drawing } from "../state/drawing";
import { mapAt, NONE, parameter } from "../state/route";
import type { TrainingSet } from "./trainings";

export const KINDS = {
  building: { label: t("Building"), look: { color: "#0072b2", weight: 3, dashArray: "" } },
  other: { label: t("Not a building"), look: { color: "#1b2428" } },
};
export type Kind = keyof typeof KINDS;

export interface Patch {
  kind: Kind;
  wkt: string;
}

export const showsPatches = parameter("patches");
export const mapOfPatches = (imagery: number) => mapAt({ layer: NONE, imagery, patches: "on" });

export const outlinesOf = (patches: Patch[], wanted: Kind) =>
  patches.filter(({ kind }) => kind === wanted).map(({ wkt }) => wkt);

/** Until any are drawn here, they are those of the last training on this imagery. */
export function usePatches(imagery: Imagery, last?: TrainingSet) {
  const key = `patches ${imagery.id} ${imagery.created}`;
  const [own, setOwn] = useState<Patch[] | null>(() =>
    JSON.parse(localStorage.getItem(key) ?? "null"),
  );
  const [earlier, setEarlier] = useState<Patch[][]>([]);
  const patches = own ?? [
    ...(last?.building_patches ?? []).map((wkt): Patch => ({ kind: "building", wkt })),
    ...(last?.other_patches ?? []).map((wkt): Patch => ({ kind: "other", wkt })),
  ];

  function keep(next: Patch[], history: Patch[][]) {
    localStorage.setItem(key, JSON.stringify(next));
    setOwn(next);
    setEarlier(history);
  }
  return {
    patches,
    change: (next: Patch[]) => keep(next, [...earlier, patches]),
    canUndo: earlier.length + patches.length > 0,
    undo: () => keep(earlier.at(-1) ?? patches.slice(0, -1), earlier.slice(0, -1)),
  };
}

/** Shows the patches. With a `kind`, clicks draw more of them. With none, a click removes one. */
export function usePatchLayer(
  canvas: Canvas | undefined,
  kind: Kind | undefined,
  patches: Patch[],
  change: (patches: Patch[]) => void,
): void {
  const latest = useRef({ kind, patches, change });
  latest.current = { kind, patches, change };

  useLayoutEffect(() => {
    if (!canvas || !kind) return;
    return drawArea(canvas.map, (wkt) => {
      const { kind, patches, change } = latest.current;
      if (wkt && kind) change([...patches, { kind, wkt }]);
      else drawing.value = null;
    });
  }, [canvas, Boolean(kind)]);

  useEffect(() => {
    if (!canvas) return;
    const shapes = patches.map((patch, at) =>
      areaShape(patch.wkt, { ...KINDS[patch.kind].look, interactive: !kind })
        .bindTooltip(t("Click to remove"))
        .on("click", () => latest.current.change(patches.toSpliced(at, 1))),
    );
    const group = L.layerGroup(shapes).addTo(canvas.map);
    return () => group.remove();
  }, [canvas, kind, JSON.stringify(patches)]);
}
