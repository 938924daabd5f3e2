import { computed, signal } from "@preact/signals";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { layerId, minPercent } from "./route";

/** Every layer, newest first, or null until they have loaded. */
export const allLayers = signal<Layer[] | null>(null);
const live = computed(() => allLayers.value?.filter((layer) => !layer.deleted) ?? []);
export const layers = computed(() => live.value.filter(({ holds }) => holds === "buildings"));
/** The city's own POIs, roads and land use. */
export const ownLayers = computed(() => live.value.filter(({ holds }) => holds !== "buildings"));
export const extracts = computed(() => layers.value.filter((layer) => layer.feature_count > 0));

export const layerWithId = (id: unknown) =>
  layers.value.find((layer) => String(layer.id) === String(id));

export const currentLayer = computed(() =>
  layerId.value ? layerWithId(layerId.value) : layers.value[0],
);

/** The slider's value, from 0 to 1, if the layer is one of detections. */
export const minConfidence = computed(() => {
  const detection = currentLayer.value?.detection;
  if (!detection) return undefined;
  return minPercent.value === undefined ? detection.min_confidence : minPercent.value / 100;
});

let latestRequest = 0;

export async function loadLayers(): Promise<void> {
  const request = ++latestRequest;
  const { results } = await call(api.GET("/api/layers/", { params: { query: { limit: 1000 } } }));
  if (request === latestRequest) allLayers.value = results;
}

export async function editLayer(layer: Layer, body: Schemas["PatchedLayerRequest"]) {
  await call(api.PATCH("/api/layers/{id}/", { ...byId(layer.id), body }));
  await loadLayers();
}
