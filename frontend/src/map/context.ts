import type { Layer } from "../api/client";
import type { Imagery } from "../state/collections";
import { extracts } from "../state/layers";
import { overlap } from "./bounds";

/** The layer's context or, with no layer, an extract on the imagery's ground. */
export function backgroundOf(layer?: Layer, imagery?: Imagery): Layer | undefined {
  if (!layer)
    return extracts.value.find(({ bounds }) => imagery && overlap(bounds, imagery.bounds));
  const extract = (id: number | null) => extracts.value.find((each) => each.id === id);
  return extract(layer.context) ?? extract(layer.id);
}
