import type { Geometry } from "geojson";
import L from "leaflet";
import { X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t, tn } from "../i18n";
import { boxAround } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { ACCENT } from "../map/style";
import { IconButton, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { area, at, update } from "../state/route";
import { BASES, people } from "./basis";
import { districtId, summaryOf } from "./state";

const BORDER = { color: ACCENT, weight: 3, fill: false, interactive: false };

interface Props {
  layer: Layer;
  canvas?: Canvas;
}

/** On the map: the district that a link names, and the residents of the drawn area. */
export function AreaResidents({ layer, canvas }: Props) {
  return (
    <>
      {districtId.value && <District layer={layer} canvas={canvas} />}
      {area.value && layer.classification && <DrawnArea layer={layer} />}
    </>
  );
}

function DrawnArea({ layer }: Props) {
  const { value, error, loading } = useAnswer([layer.id, layer.revision, area.value], (signal) => {
    const params = { path: { id: layer.id }, query: { area: area.value } };
    return call(api.GET("/api/layers/{id}/residents/", { params, signal }));
  });
  return (
    <section aria-label={t("Residents of the drawn area")} aria-busy={loading}>
      <h3>{t("Residents of the drawn area")}</h3>
      {value?.homes === 0 && <p class="muted">{t("It touches no residential building.")}</p>}
      {value && value.homes > 0 && (
        <>
          <p class="verdict">
            {t("About {number}", { number: people(value.residents ?? 0) })}
            <span class="badge predicted">{t("Estimated")}</span>
          </p>
          <p class="muted">
            {tn(
              "In {count} residential building, {bases}.",
              "In {count} residential buildings, {bases}.",
              value.homes,
              {
                bases: value.bases
                  .map((basis) => BASES[basis])
                  .reduce((first, second) => t("{first}, and {second}", { first, second })),
              },
            )}{" "}
            <Link href={summaryOf(layer.id)}>{t("Change the basis")}</Link>
          </p>
        </>
      )}
      <Problem>{error?.message}</Problem>
    </section>
  );
}

function District({ layer, canvas }: Props) {
  const id = Number(districtId.value);
  const { value } = useAnswer(id, (signal) =>
    call(api.GET("/api/districts/{id}/", { ...byId(id), signal })),
  );
  const district = value?.layer === layer.id ? value : undefined;
  const lacksView = useRef(!at.peek()); // A link that has its own view keeps it.
  useEffect(() => {
    if (!canvas || !district) return;
    const border = district.geometry as Geometry;
    if (lacksView.current) canvas.fit(boxAround(border));
    lacksView.current = false;
    const outline = L.geoJSON(border, { style: BORDER }).addTo(canvas.map);
    return () => outline.remove();
  }, [canvas, district]);

  if (!district) return null;
  return (
    <section class="with-button shown-district" aria-label={t("District")}>
      <div>
        <h3>{t("District")}</h3>
        <Link href={summaryOf(layer.id, id)}>{district.name}</Link>
      </div>
      <IconButton
        label={t("Hide the district")}
        icon={X}
        onClick={() => update({ district: null })}
      />
    </section>
  );
}
