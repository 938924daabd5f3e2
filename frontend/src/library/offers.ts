/** Tells what belongs to the 3D library among the files that a user gives. */

import type { Chosen } from "../data/chosen";
import { t } from "../i18n";
import { library } from "../state/library";

export const FORMATS = t("GLB, glTF, OBJ, STL, PLY, DAE, KMZ, CityJSON, CityGML or IFC");

/** Other data has these suffixes too, such as GeoJSON and the metadata of a Shapefile. */
const SHARED_SUFFIX = /\.(json|xml|gml|kmz|zip)$/i;
const CITY_FILE = /"CityJSON"|"CityObjects"|opengis\.net\/citygml/;
const OPENING_BYTES = 65_536;
/** So many files of each such suffix are looked at in a zip. */
const SAMPLES = 3;
const MAX_KMZ_BYTES = 200_000_000;

export interface Models {
  files: File[];
  purpose: "add" | "find";
}

export function isModel(path: string): boolean {
  if (SHARED_SUFFIX.test(path)) return /\.city\.json$/i.test(path);
  return library.value?.model_suffixes.some((end) => path.toLowerCase().endsWith(end)) ?? false;
}

/** Looks inside the files whose suffix does not tell. The command line has the same rules. */
export async function holdModels(chosen: Chosen[]): Promise<boolean> {
  for (const { file, path } of samples(chosen, Number.POSITIVE_INFINITY))
    if (await holdsModel(file, path)) return true;
  return false;
}

async function holdsModel(file: Blob, path: string): Promise<boolean> {
  if (!/\.(zip|kmz)$/i.test(path)) return CITY_FILE.test(await file.slice(0, OPENING_BYTES).text());
  const members = await (await import("../data/zip")).membersOf(file);
  if (/\.kmz$/i.test(path)) return members.some((each) => /\.dae$/i.test(each.path));
  for (const member of samples(members, SAMPLES)) {
    const bytes = /\.kmz$/i.test(member.path) ? MAX_KMZ_BYTES : OPENING_BYTES;
    if (
      !/\.zip$/i.test(member.path) &&
      (await holdsModel(await member.opening(bytes), member.path))
    )
      return true;
  }
  return false;
}

function samples<T extends { path: string }>(files: T[], count: number): T[] {
  const shared = files.filter(({ path }) => SHARED_SUFFIX.test(path));
  const kinds = Map.groupBy(shared, ({ path }) => path.toLowerCase().split(".").at(-1));
  return [...kinds.values()].flatMap((kind) => kind.slice(0, count));
}

/**
 * A folder becomes one zip, in which each model still finds its side files. So do loose files if
 * one is empty: its own upload would be refused, and hold up the rest.
 */
export async function packed(chosen: Chosen[]): Promise<File[]> {
  const folder = chosen.find(({ path }) => path.includes("/"))?.path.replace(/\/.*/, "");
  const hasEmpty = chosen.length > 1 && chosen.some(({ file }) => file.size === 0);
  if (!folder && !hasEmpty) return chosen.map(({ file }) => file);
  const files = chosen.map(({ file, path }) => new File([file], path));
  return [await (await import("../data/zip")).zipped(files, `${folder ?? "models"}.zip`)];
}
