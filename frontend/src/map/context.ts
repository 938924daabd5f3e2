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

/** `beside` is other imagery that is on show. */
export function creditsOf(layer?: Layer, imagery?: Imagery, beside?: Imagery): string {
  const sources = [
    layer?.credits,
    backgroundOf(layer, imagery)?.credits,
    imagery?.attribution,
    beside?.attribution,
  ];
  return [...new Set(sources.flatMap((text) => (text ? text.split("; ") : [])))].join("; ");
}
