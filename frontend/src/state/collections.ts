import { computed, signal } from "@preact/signals";
import { api, byId, type Collection, call, type Schemas } from "../api/client";
import { day } from "../format";
import { overlap } from "../map/bounds";
import { currentLayer, layers } from "./layers";
import { imageryId, NONE, versusId } from "./route";

/** A collection that has been read, and so can be shown. */
export type Imagery = Collection & { tiles: string; bounds: number[]; max_zoom: number };

/** Every collection, the last added first, or null until they have loaded. */
export const allCollections = signal<Collection[] | null>(null);
export const deletedCollections = signal<Collection[]>([]);

export const isReady = (collection: Collection): collection is Imagery =>
  collection.state === "ready";

/** The latest flight first. */
export const imageries = computed(() =>
  (allCollections.value ?? [])
    .filter(isReady)
    .sort((a, b) => (b.date ?? "").localeCompare(a.date ?? "")),
);

export const imageryWithId = (id: unknown) =>
  imageries.value.find((each) => String(each.id) === String(id));

/** Unless the address says otherwise, detections lie over the imagery that they came from. */
export const currentImagery = computed(() => {
  if (imageryId.value) return imageryWithId(imageryId.value);
  const layer = currentLayer.value;
  return layer ? imageryWithId(layer.detection?.collection) : imageries.value[0];
});

/** What lies to the right of the swipe, if there is one. */
export const versus = computed(() => {
  if (!currentImagery.value || versusId.value === String(currentImagery.value.id)) return undefined;
  return versusId.value === NONE ? NONE : imageryWithId(versusId.value);
});

export const dated = ({ date, name }: Collection) => (date ? `${day(date)} · ${name}` : name);

/** The map of some imagery, under its own detections or else other buildings on that ground. */
export function mapOfImagery({ id, bounds }: Imagery): string {
  const layer =
    layers.value.find(({ detection }) => detection?.collection === id) ??
    layers.value.find((each) => overlap(each.bounds, bounds));
  return `/?layer=${layer?.id ?? NONE}&imagery=${id}`;
}

let latestRequest = 0;

export async function loadCollections(): Promise<void> {
  const request = ++latestRequest;
  const list = (deleted: boolean) =>
    call(api.GET("/api/collections/", { params: { query: { limit: 1000, deleted } } }));
  const [live, deleted] = await Promise.all([list(false), list(true)]);
  if (request !== latestRequest) return;
  allCollections.value = live.results;
  deletedCollections.value = deleted.results;
}

export async function editCollection(
  { id }: Collection,
  body: Schemas["PatchedCollectionRequest"],
) {
  await call(api.PATCH("/api/collections/{id}/", { ...byId(id), body }));
  await loadCollections();
}
