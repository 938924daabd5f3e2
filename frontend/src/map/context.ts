import type { Layer } from "../api/client";
import type { Imagery } from "../state/collections";
import { extracts, ownLayers } from "../state/layers";
import { overlap } from "./bounds";

/**
 * The layer whose background is drawn: its extract or, with no layer, one on the imagery's ground.
 * The server adds the city's own layers there, which may be all that there is.
 */
export function backgroundOf(layer?: Layer, imagery?: Imagery): Layer | undefined {
  const ground = layer ?? imagery;
  const isThere = ({ bounds }: Layer) => ground && overlap(bounds, ground.bounds);
  const own = ownLayers.value.find(isThere);
  if (!layer) return extracts.value.find(isThere) ?? own;
  const extract = (id: number | null) => extracts.value.find((each) => each.id === id);
  return extract(layer.context) ?? extract(layer.id) ?? (own && layer);
}
