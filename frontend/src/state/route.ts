/** The address bar holds the page and all that it shows, so a link can be shared. */

import { computed, effect, signal } from "@preact/signals";
import type { Schemas } from "../api/client";
import { config, FIELDS, type Field } from "../config";

type Parameter =
  | Field
  | "layer"
  | "colour"
  | "building"
  | "area"
  | "at"
  | "min"
  | "imagery"
  | "opacity"
  | "versus"
  | "swipe"
  | "models"
  | "model"
  | "search"
  | "tag"
  | "top"
  | "side"
  | "sort"
  | "from"
  | "like"
  | "query"
  | "height"
  | "view"
  | "by"
  | "match"
  | "picked"
  | "status"
  | "queue"
  | "alike"
  | "outline"
  | "size"
  | "matches"
  | "measure"
  | "district"
  | "version"
  | "case"
  | "comparison"
  | "change"
  | "state"
  | "of"
  | "suspects"
  | "suspect"
  | "patches"
  | "preview";
type Changes = Partial<Record<Parameter, string | number | null>>;
export type Selection = Pick<
  Schemas["ExportRequest"],
  Field | "id" | "area" | "min_confidence" | "status"
>;

/** As the layer or the imagery: show none. As what the imagery is swiped against: the bare map. */
export const NONE = "none";
const SLIDER_REST_MS = 200;

const url = signal(new URL(location.href));
addEventListener("popstate", () => {
  url.value = new URL(location.href);
});

export const parameter = (name: Parameter) =>
  computed(() => url.value.searchParams.get(name) ?? "");
const percentage = <T>(name: Parameter, otherwise: T) =>
  computed(() => {
    const value = Number.parseFloat(url.value.searchParams.get(name) ?? "");
    return value >= 0 && value <= 100 ? value : otherwise;
  });
/** The first of the values is the default. */
export const oneOf = <T extends string>(name: Parameter, values: readonly [T, ...T[]]) =>
  computed(() => values.find((each) => each === url.value.searchParams.get(name)) ?? values[0]);
const raw = {
  use: parameter("use"),
  shape: parameter("shape"),
  confidence: parameter("confidence"),
};

export const page = computed(() => url.value.pathname);
export const layerId = parameter("layer");
export const buildingId = parameter("building");
export const area = parameter("area");
export const at = parameter("at");
export const imageryId = parameter("imagery");
export const versusId = parameter("versus");
export const opacity = percentage("opacity", 100);
export const swipe = percentage("swipe", 50);
/** The least confidence of the detections to show. If there is none, the layer has its own. */
export const minPercent = percentage("min", undefined);
export const colour = oneOf("colour", FIELDS);
export const status = oneOf("status", ["standing", "flagged", "retired"]);
export const showsModels = computed(() => url.value.searchParams.get("models") !== NONE);

export const modelId = parameter("model");
export const search = parameter("search");
export const tag = parameter("tag");
export const topClass = parameter("top");
export const sideClass = parameter("side");
export const sort = oneOf("sort", ["newest", "name"]);
export const offset = computed(() => Math.max(Number(url.value.searchParams.get("from")) | 0, 0));

/** The library is searched by one of its models, by a query, or by `buildingId` at a height. */
export const likeId = parameter("like");
export const queryId = parameter("query");
export const height = parameter("height");
export const subject = computed(() => [likeId, queryId, buildingId].map(String).join(""));
export const pictureView = oneOf("view", ["top", "side"]);
export const ranking = oneOf("by", ["topology", "form"]);
export const matchId = parameter("match");

/** The classes of a legend that the filter keeps. None means that it keeps them all. */
export function chosen(field: Field): string[] {
  const values = raw[field].value.split(",");
  return config.legends[field].map((each) => each.value).filter((each) => values.includes(each));
}

export const classFilter = computed<Selection>(() => ({
  ...Object.fromEntries(FIELDS.map((field) => [field, chosen(field)])),
  status: status.value === "standing" ? undefined : status.value,
}));
export const selection = computed<Selection>(() => ({ ...classFilter.value, area: area.value }));
export const isFiltered = computed(
  () => status.value !== "standing" || FIELDS.some((field) => chosen(field).length > 0),
);

/** Change the present page's state, without a step for the Back button. */
export function update(changes: Changes): void {
  change(changes);
  writeAddress();
}

let resting = 0;

/** The same for a slider. The address follows once it rests: browsers ration changes to it. */
export function slide(changes: Changes): void {
  change(changes);
  clearTimeout(resting);
  resting = setTimeout(writeAddress, SLIDER_REST_MS);
}

const writeAddress = () => history.replaceState(null, "", url.peek());

function change(changes: Changes): void {
  url.value = changed(url.value, changes);
}

function changed(address: URL, changes: Changes): URL {
  const next = new URL(address);
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.searchParams.set(name, String(value));
    else next.searchParams.delete(name);
  }
  return next;
}

/** The present page with some changes, for a link: Back then undoes them. */
export const addressWith = (changes: Changes) => changed(url.value, changes).href;
export const mapAt = (state: Changes) => changed(new URL("/", url.peek()), state).href;
export const libraryAt = (state: Changes) => changed(new URL("/library/", url.peek()), state).href;

export function go(address: string): void {
  writeAddress(); // Back must find what was typed or slid a moment ago.
  history.pushState(null, "", address);
  url.value = new URL(location.href);
}

/** The map and the gallery as they were last left, for the way back from another page. */
export const lastMap = signal("/");
export const lastGallery = signal("/library/");
effect(() => {
  if (page.value === "/") lastMap.value = `/${url.value.search}`;
  if (page.value === "/library/" && !subject.value) lastGallery.value = url.value.href;
});

export const lastArea = computed(
  () => new URL(lastMap.value, url.peek()).searchParams.get("area") ?? "",
);

export const mapOf = (layer: number) => `/?layer=${layer}`;
