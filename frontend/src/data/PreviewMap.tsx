import type { GeometryCollection } from "geojson";
import { useEffect, useState } from "preact/hooks";
import type { Preview } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { place } from "../format";
import { t, tn } from "../i18n";
import type { Canvas } from "../map/canvas";
import { MapCanvas } from "../map/MapCanvas";

/** Where a file lands: its outlines close up, and its place among the countries around it. */
export function PreviewMap({ preview, context }: { preview: Preview; context: number | null }) {
  const [canvas, setCanvas] = useState<Canvas>();
  useEffect(() => canvas?.fit(preview.bounds), [canvas]);

  const [west = 0, south = 0, east = 0, north = 0] = preview.bounds;
  const centre: [number, number] = [(west + east) / 2, (south + north) / 2];
  const { value: region } = useAnswer(centre, async () =>
    (await import("./world")).regionAround(centre),
  );
  const outlines = preview.outlines as GeometryCollection;
  const shown = outlines.geometries.length;

  return (
    <figure class="preview">
      <div>
        <MapCanvas
          label={t("Preview map")}
          credits={preview.attribution}
          scene={{ context, highlight: outlines }}
          onReady={setCanvas}
        />
        {region && (
          <svg viewBox="-50 -50 100 100" role="img" aria-label={t("Its place in the world")}>
            <path d={region.path} />
            <circle r={3} />
          </svg>
        )}
      </div>
      <figcaption>
        {t("Lands at {place}.", {
          place: [place(...centre), region?.country].filter(Boolean).join(", "),
        })}
        {shown < preview.building_count &&
          ` ${tn("A sample of {count} is drawn.", "A sample of {count} is drawn.", shown)}`}
      </figcaption>
    </figure>
  );
}
