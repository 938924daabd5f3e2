/** The address bar holds the page and all that the map shows, so a link can be shared. */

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
  | "swipe";
type Changes = Partial<Record<Parameter, string | number | null>>;
export type Selection = Pick<Schemas["ExportRequest"], Field | "area" | "min_confidence">;

/** As the layer or the imagery: show none. As what the imagery is swiped against: the bare map. */
export const NONE = "none";
const SLIDER_REST_MS = 200;

const url = signal(new URL(location.href));
addEventListener("popstate", () => {
  url.value = new URL(location.href);
});

const parameter = (name: Parameter) => computed(() => url.value.searchParams.get(name) ?? "");
const percentage = <T>(name: Parameter, otherwise: T) =>
  computed(() => {
    const value = Number.parseFloat(url.value.searchParams.get(name) ?? "");
    return value >= 0 && value <= 100 ? value : otherwise;
  });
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
export const colour = computed(
  () => FIELDS.find((field) => field === url.value.searchParams.get("colour")) ?? "use",
);

/** The classes of a legend that the filter keeps. None means that it keeps them all. */
export function chosen(field: Field): string[] {
  const values = raw[field].value.split(",");
  return config.legends[field].map((each) => each.value).filter((each) => values.includes(each));
}

export const classFilter = computed(
  () => Object.fromEntries(FIELDS.map((field) => [field, chosen(field)])) as Selection,
);
export const selection = computed<Selection>(() => ({ ...classFilter.value, area: area.value }));
export const isFiltered = computed(() => FIELDS.some((field) => chosen(field).length > 0));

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
  const next = new URL(url.value);
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.searchParams.set(name, String(value));
    else next.searchParams.delete(name);
  }
  url.value = next;
}

export function go(address: string): void {
  history.pushState(null, "", address);
  url.value = new URL(location.href);
}

/** The map as it was last left, for the way back from another page. */
export const lastMap = signal("/");
effect(() => {
  if (page.value === "/") lastMap.value = `/${url.value.search}`;
});

export const mapOf = (layer: number) => `/?layer=${layer}`;
