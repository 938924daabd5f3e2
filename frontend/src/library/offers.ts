/** Tells what belongs to the 3D library among the files that a user gives. */

import type { Chosen } from "../data/chosen";
import { library } from "../state/library";

export const FORMATS = "GLB, glTF, OBJ, STL, PLY, DAE, KMZ, CityJSON, CityGML or IFC";

/** Other data has these suffixes too, such as GeoJSON and the metadata of a Shapefile. */
const SHARED_SUFFIX = /\.(json|xml|zip)$/i;
const CITY_FILE = /City(JSON|Objects|GML)/i;
const OPENING_BYTES = 4096;

export interface Models {
  files: File[];
  purpose: "add" | "find";
}

export function isModel(path: string): boolean {
  if (SHARED_SUFFIX.test(path)) return /\.city\.json$/i.test(path);
  return library.value?.model_suffixes.some((end) => path.toLowerCase().endsWith(end)) ?? false;
}

export const isCityFile = async ({ file, path }: Chosen) =>
  /\.(json|xml)$/i.test(path) && CITY_FILE.test(await file.slice(0, OPENING_BYTES).text());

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
