import type { Feature, Geometry } from "geojson";
import type { ExpressionSpecification, LayerSpecification } from "maplibre-gl";
import { useEffect, useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t } from "../i18n";
import { viewedArea } from "../map/area";
import { boundsFrom, boxAround } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { MapCanvas } from "../map/MapCanvas";
import type { Overlay } from "../map/style";
import { differencesOf } from "./useEdition";
import { type Difference, type Edition, filterOf, type Group, lookOf } from "./words";

const MAX_DRAWN = 1000;
/** Further out, a building is too small to see, and is marked with a dot. */
const OUTLINES_FROM_ZOOM = 15.5;

interface Props {
  edition: Edition;
  layer: Layer;
  group?: Group;
  chosen?: Difference;
}

export function DifferenceMap({ edition, layer, group, chosen }: Props) {
  const [canvas, setCanvas] = useState<Canvas>();
  const [area, setArea] = useState("");
  useEffect(() => {
    canvas?.fit(edition.summary.bounds);
    canvas?.map.on("moveend", () => setArea(viewedArea(canvas.map)));
  }, [canvas]);
  useEffect(() => chosen && canvas?.fit(boxAround(chosen.outline as Geometry)), [chosen]);

  const { value: page } = useAnswer([group, area], (signal) =>
    differencesOf(edition, { ...filterOf(group), area, limit: MAX_DRAWN }, signal),
  );
  const scene = {
    context: layer.context,
    buildings: { layer, filter: {} },
    overlay: overlayOf(page?.results ?? []),
  };
  return (
    <figure class="preview">
      <div>
        <MapCanvas
          label={t("Map of the differences")}
          credits={layer.credits}
          scene={scene}
          onReady={setCanvas}
        />
      </div>
      <figcaption>
        {page && page.count > MAX_DRAWN
          ? t("{shown} of {total} are drawn. Zoom in to see the rest.", {
              shown: count(MAX_DRAWN),
              total: count(page.count),
            })
          : t("A dashed line is the outline that is replaced.")}
      </figcaption>
    </figure>
  );
}

const COLOUR: ExpressionSpecification = ["get", "colour"];
const drawing = (part: string) => ({
  id: `edition-${part}`,
  source: "edition",
  filter: ["==", ["get", "part"], part] as ExpressionSpecification,
});
const LAYERS: LayerSpecification[] = [
  {
    ...drawing("outline"),
    type: "fill",
    paint: { "fill-color": COLOUR, "fill-outline-color": "#ffffff" },
  },
  {
    ...drawing("former"),
    type: "line",
    minzoom: OUTLINES_FROM_ZOOM,
    paint: { "line-color": "#10211f", "line-width": 1.5, "line-dasharray": [2, 1.5] },
  },
  {
    ...drawing("dot"),
    type: "circle",
    maxzoom: OUTLINES_FROM_ZOOM,
    paint: {
      "circle-color": COLOUR,
      "circle-radius": 4,
      "circle-stroke-color": "#ffffff",
      "circle-stroke-width": 1,
    },
  },
];

function overlayOf(differences: Difference[]): Overlay {
  const features = differences.flatMap((each) => {
    const outline = each.outline as Geometry;
    const { lng, lat } = boundsFrom(boxAround(outline)).getCenter();
    const dot = { type: "Point", coordinates: [lng, lat] };
    return Object.entries({ outline, dot, former: each.former_outline })
      .filter(([, geometry]) => geometry)
      .map(([part, geometry]) => {
        const properties = { part, colour: lookOf(each).colour };
        return { type: "Feature", geometry, properties } as Feature;
      });
  });
  const data = { type: "FeatureCollection" as const, features };
  return { sources: { edition: { type: "geojson", data, tolerance: 0 } }, layers: LAYERS };
}
