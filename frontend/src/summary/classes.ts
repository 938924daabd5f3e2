/** What a summary sorts buildings by, and how it measures them. */

import type { Schemas } from "../api/client";
import { config, type Swatch, UNCLASSIFIED } from "../config";
import { percentage, squareKm, squareMetres } from "../format";
import { t } from "../i18n";

export type Row = Schemas["BreakdownRow"];
export type Sorting = keyof Row["counts"];
export type Measure = "counts" | "areas_m2";

const M2_PER_KM2 = 1e6;

/** Shades of the two uses' colours, so that a type still shows its use. */
export const TYPES: Swatch[] = [
  { value: "house", label: t("House"), colour: "#e69f00" },
  { value: "apartments", label: t("Apartments"), colour: "#8f5b00" },
  { value: "commercial", label: t("Commercial"), colour: "#0072b2" },
  { value: "industrial", label: t("Industrial"), colour: "#04344f" },
  { value: "civic", label: t("Civic"), colour: "#56b4e9" },
  { value: "ancillary", label: t("Ancillary"), colour: "#b9d6e6" },
];

export const SORTINGS: Record<Sorting, { title: string; classes: Swatch[] }> = {
  use: { title: t("Use"), classes: config.legends.use },
  use_type: { title: t("Type"), classes: TYPES },
  shape: { title: t("Shape"), classes: config.legends.shape },
};

export const area = (m2: number) =>
  m2 < 10 * M2_PER_KM2 ? squareMetres(m2) : squareKm(m2 / M2_PER_KM2);

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? `< ${percentage(0.01)}` : percentage(share);
}

/** The classes of a sorting, with one for the unclassified if the row has any. */
export function classesOf(row: Row, sorting: Sorting): Swatch[] {
  const { classes } = SORTINGS[sorting];
  return row.counts[sorting][UNCLASSIFIED.value] ? [...classes, UNCLASSIFIED] : classes;
}

export function partOf(row: Row, sorting: Sorting, measure: Measure, { value }: Swatch) {
  const amount = row[measure][sorting][value] ?? 0;
  return { amount, share: amount && amount / (measure === "counts" ? row.buildings : row.area_m2) };
}
