import type { EntryDetail } from "../api/client";
import { boundsFrom } from "../map/bounds";
import { layers } from "../state/layers";
import { mapAt } from "../state/route";

export const CLOSE_ZOOM = 18;

type Place = { latitude: number; longitude: number };

export const layerAround = ({ latitude, longitude }: Place) =>
  layers.value.find(({ bounds }) => boundsFrom(bounds).contains([latitude, longitude]));

/** The map round a located model, with the model or the footprint under it selected. */
export function mapOfModel(
  { id, footprint }: EntryDetail,
  place: Place,
  selected: "model" | "building",
) {
  return mapAt({
    layer: footprint?.layer ?? layerAround(place)?.id,
    at: [CLOSE_ZOOM, place.latitude.toFixed(6), place.longitude.toFixed(6)].join(),
    [selected]: selected === "model" ? id : footprint?.id,
  });
}
