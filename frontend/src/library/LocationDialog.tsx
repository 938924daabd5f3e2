import type { Geometry } from "geojson";
import L from "leaflet";
import { useEffect, useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { boundsFrom, boxAround } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { backgroundOf } from "../map/context";
import { MapCanvas } from "../map/MapCanvas";
import { Search } from "../map/Search";
import { Quantity } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { currentLayer } from "../state/layers";
import { amend } from "../state/library";
import { attempt } from "../state/notices";
import { CLOSE_ZOOM, layerAround } from "./addresses";
import type { Props } from "./modelDialogs";
import { planOverlay } from "./planOverlay";

const TOWN_ZOOM = 12;

export function LocationDialog({ model, onClose }: Props) {
  const { location, in_metres } = model;
  const [typed, setTyped] = useState({
    latitude: location?.latitude.toFixed(6) ?? "",
    longitude: location?.longitude.toFixed(6) ?? "",
    heading: String(location?.heading ?? 0),
    height: (location?.height_m ?? (in_metres ? model.size[2] : undefined))?.toFixed(2) ?? "",
  });
  const field = (name: keyof typeof typed) => ({
    value: typed[name],
    onChange: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  const moveTo = ({ lat, lng }: L.LatLng) =>
    setTyped((others) => ({ ...others, latitude: lat.toFixed(6), longitude: lng.toFixed(6) }));

  const body = {
    latitude: Number.parseFloat(typed.latitude),
    longitude: Number.parseFloat(typed.longitude),
    heading: Number(typed.heading),
    height_m: Number(typed.height),
  };
  const isPlaced = Math.abs(body.latitude) <= 90 && Math.abs(body.longitude) <= 180;
  const layer = (isPlaced && layerAround(body)) || currentLayer.value;
  const metresPerUnit = body.height_m / (model.size[2] ?? 1);

  const [canvas, setCanvas] = useState<Canvas>();
  function onReady(made: Canvas) {
    setCanvas(made);
    const { map } = made;
    map.on("click", ({ latlng }) => moveTo(latlng.wrap()));
    map.on("keydown", ({ originalEvent: { key, target } }) => {
      if (key === "Enter" && target === map.getContainer()) moveTo(map.getCenter().wrap());
    });
  }
  useEffect(() => {
    if (layer && !location) canvas?.fit(layer.bounds);
  }, [canvas]);

  const { value: plan } = useAnswer(model.glb, async (signal) =>
    (await import("../viewer/plan")).planOf(model.glb, signal),
  );
  useEffect(() => {
    if (!canvas || !isPlaced) return;
    const place = L.latLng(body.latitude, body.longitude);
    const isInSight = canvas.map.getBounds().contains(place) && canvas.map.getZoom() >= TOWN_ZOOM;
    if (!isInSight) canvas.map.setView(place, CLOSE_ZOOM, { animate: false });
    const overlay = planOverlay(place, body.heading, metresPerUnit, plan).addTo(canvas.map);
    return () => overlay.remove();
  }, [canvas, plan, typed]);

  async function moveToBuilding(id: number) {
    const box = boxAround(
      (await call(api.GET("/api/buildings/{id}/", byId(id)))).geometry as Geometry,
    );
    canvas?.fit(box, { maxZoom: CLOSE_ZOOM });
    moveTo(boundsFrom(box).getCenter());
  }
  const run = () => amend(api.PUT("/api/library/{id}/location/", { ...byId(model.id), body }));
  const remove = () =>
    attempt(() => amend(api.DELETE("/api/library/{id}/location/", byId(model.id))));

  return (
    <Dialog
      wide
      title={t("Location of {name}", { name: model.name })}
      onClose={onClose}
      action={{ label: t("Save"), run }}
    >
      <div class="stage locator drawing">
        <MapCanvas
          label={t("Map to place it on")}
          credits={layer?.credits ?? ""}
          onReady={onReady}
          scene={{
            context: backgroundOf(layer)?.id ?? null,
            buildings: layer && { layer, colour: "use", filter: {} },
          }}
        />
        {layer ? (
          <Search layer={layer} onPick={(id) => attempt(() => moveToBuilding(id))} />
        ) : (
          <p class="hint card">
            {t("There are no buildings to show yet. Type the coordinates below.")}
          </p>
        )}
      </div>
      <p class="muted">
        {t(
          "Click where the middle of the building is, or type it in WGS 84. By keyboard: arrows move the map and Enter takes its middle.",
        )}
      </p>
      <div class="small-fields">
        <Quantity label={t("Latitude")} required min={-90} max={90} {...field("latitude")} />
        <Quantity label={t("Longitude")} required min={-180} max={180} {...field("longitude")} />
        <Quantity label={t("Turn clockwise, °")} min={-360} max={360} {...field("heading")} />
        <Quantity
          label={t("Height, m")}
          hint={in_metres ? "" : t("The file has no unit.")}
          required
          min={0}
          {...field("height")}
        />
      </div>
      {location && (
        <p>
          <button type="button" class="link" onClick={() => remove().then(onClose)}>
            {t("Take it off the map")}
          </button>
        </p>
      )}
    </Dialog>
  );
}
