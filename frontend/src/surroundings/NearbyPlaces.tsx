import L from "leaflet";
import { useEffect, useState } from "preact/hooks";
import { api, type Building, byId, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t, tn } from "../i18n";
import type { Canvas } from "../map/canvas";
import { Problem } from "../shell/controls";
import { Link } from "../shell/Link";

type Place = Schemas["Place"];

const SHOWN_AT_FIRST = 6;
const MARK_PIXELS = 20;

export function NearbyPlaces({ building, canvas }: { building: Building; canvas?: Canvas }) {
  const { id, classification } = building;
  const [opened, setOpened] = useState<number>();
  const { value, error, loading } = useAnswer([id, classification?.created], (signal) =>
    call(api.GET("/api/buildings/{id}/places/", { ...byId(id), signal })),
  );
  const places = loading ? undefined : value;
  const shown = (opened === id ? places : places?.slice(0, SHOWN_AT_FIRST)) ?? [];

  useEffect(() => {
    if (!canvas) return;
    const marks = L.layerGroup(shown.map(markOf)).addTo(canvas.map);
    return () => void marks.remove();
  }, [canvas, places, opened]);

  return (
    <section aria-label={t("Places nearby")} aria-busy={loading}>
      <h3>{t("Places nearby")}</h3>
      <Problem>{error?.message}</Problem>
      {places?.length === 0 && (
        <p class="muted">
          {t("None is known within 200 m.")}{" "}
          <Link href="/data/">{t("Add your own POIs under Data.")}</Link>
        </p>
      )}
      <ol class="nearby">
        {shown.map((place, index) => (
          <li key={`${place.name} ${place.category}`}>
            <span class="nearby-mark" aria-hidden>
              {index + 1}
            </span>
            <span>
              {place.name || place.label}
              {place.name && <small>{place.label}</small>}
            </span>
            <span class="muted">{whereIs(place)}</span>
          </li>
        ))}
      </ol>
      {places && places.length > SHOWN_AT_FIRST && (
        <button
          type="button"
          class="link"
          onClick={() => setOpened(opened === id ? undefined : id)}
        >
          {opened === id
            ? t("Show fewer")
            : tn("Show the nearest {count}", "Show the nearest {count}", places.length)}
        </button>
      )}
    </section>
  );
}

function whereIs({ relation, distance_m }: Place): string {
  if (relation === "near")
    return distance_m < 1 ? t("adjoining") : t("{number} m", { number: count(distance_m) });
  return relation === "inside" ? t("inside") : t("around it");
}

/** The nearer lies on top. Clicks go through a mark, to the building under it. */
function markOf({ point: [lng = 0, lat = 0] }: Place, index: number): L.Marker {
  const icon = L.divIcon({
    className: "nearby-mark",
    html: `${index + 1}`,
    iconSize: [MARK_PIXELS, MARK_PIXELS],
  });
  return L.marker(
    { lat, lng },
    { icon, interactive: false, keyboard: false, zIndexOffset: -index * MARK_PIXELS },
  );
}
