/** What is being looked for, which the address holds. */

import { computed, signal } from "@preact/signals";
import { t } from "../i18n";
import { addressWith, go, oneOf, parameter } from "../state/route";

export const SIZES = { same: t("About the same"), any: t("Any") };
export const COUNTS = ["20", "50", "200"] as const;

export const alikeId = parameter("alike");
export const outline = parameter("outline");
export const size = oneOf("size", ["same", "any"]);
export const matchCount = oneOf("matches", COUNTS);
export const isSeeking = computed(() => Boolean(alikeId.value || outline.value));

/** A new search takes the map to its matches. A link keeps the view that its sender had. */
export const isNew = signal(false);

function seek(question: { alike: number | null; outline: string | null; size: string }): void {
  isNew.value = true;
  go(addressWith({ ...question, building: null, model: null }));
}

export const seekLike = (building: number) =>
  seek({ alike: building, outline: null, size: outline.value ? "same" : size.value });
/** People sketch a shape at whatever zoom the map has, so its size means little. */
export const seekDrawn = (wkt: string) => seek({ alike: null, outline: wkt, size: "any" });
export const stopSeeking = () =>
  go(addressWith({ alike: null, outline: null, size: null, matches: null }));
