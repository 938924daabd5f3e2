/** Sorts the files that a user gives into imagery, footprints and models, which wait their turn. */

import { signal } from "@preact/signals";
import { config } from "../config";
import { t } from "../i18n";
import { fillDetails } from "../library/adding";
import { holdModels, isModel, type Models, packed } from "../library/offers";
import { searchByPicture } from "../library/queries";
import { library, loadLibrary } from "../state/library";
import { attempt } from "../state/notices";
import { go, page } from "../state/route";
import { resumeWith } from "../state/transfers";
import { type Chosen, isContent } from "./chosen";

const SHAPEFILE_PART = /\.(shp|shx|dbf|prj|cpg|qix|sbn|sbx|qmd|shp\.xml)$/i;
/** These turn up beside footprints too, as a logo or a preview. A sidecar makes one a sheet. */
const PICTURES = [".png", ".jpg", ".jpeg"];
/** These may hold footprints, or else hold or place a model. */
const DRAWINGS = [".gml", ".kml", ".kmz", ".dxf"];
const BESIDE_MODELS = [...PICTURES, ...DRAWINGS, ".csv", ".json"];
const GEODATABASE_TABLE = /\.gdbtabl[ex]$/i;
/** What GML comes with, and the server has no use for. */
const SCHEMAS = [".xsd", ".gfs"];

export interface Delivery {
  /** Sheets, their sidecars and zips of them, which together make one collection. */
  imagery: Chosen[];
  /** What came with them and may hold footprints, such as an index of the sheets. */
  footprints: Chosen[];
}

/** A file of footprints, a delivery of imagery, or 3D models. */
export const waiting = signal<(File | Delivery | Models)[]>([]);

const endsIn = (suffixes: string[]) => (path: string) =>
  suffixes.some((suffix) => path.toLowerCase().endsWith(suffix));
export const isImage = endsIn([...config.imagery.suffixes, ...config.imagery.closed]);
export const isClosedFormat = endsIn(config.imagery.closed);
export const isZip = endsIn([".zip"]);
const isSidecar = endsIn(config.imagery.sidecars);
const isWorldFile = (path: string) => isSidecar(path) && /(w|wld)$/i.test(path);
/** Most files that end in .xml are metadata, so one counts only if nothing else does. */
const isFootprints = (path: string) =>
  !endsIn([".zip", ".xml"])(path) && endsIn([...config.suffixes, ".shp", ".gdbtable"])(path);

export function offer(given: Chosen[] | Promise<Chosen[]>): void {
  void attempt(async () => {
    const chosen = (await given).filter(({ path }) => isContent(path));
    const lone = page.value === "/library/" && chosen.length === 1 && chosen[0]?.file;
    if (lone && endsIn([".csv"])(lone.name)) return fillDetails(lone);
    if (lone && endsIn(PICTURES)(lone.name)) return searchByPicture(lone);
    if (await areModels(chosen)) return offerModels(chosen);
    const delivery = await sorted(chosen);
    if (delivery.imagery.length === 0) return offerFootprints(chosen);
    if (!resumeWith(delivery.imagery.map(({ file }) => file)))
      waiting.value = [...waiting.value, delivery];
    else if (page.value !== "/data/") go("/data/");
  });
}

export async function offerModels(chosen: Chosen[], purpose: Models["purpose"] = "add") {
  const files = await packed(chosen);
  if (files.length > 0) waiting.value = [...waiting.value, { files, purpose }];
}

/** Models come with textures and tables, but not with sheets of imagery or files of footprints. */
async function areModels(chosen: Chosen[]): Promise<boolean> {
  const listed = await Promise.all(
    chosen.map((each) => (isZip(each.path) ? namesIn(each) : each.path)),
  );
  const paths = listed.flat();
  const others = paths.filter((path) => !endsIn(BESIDE_MODELS)(path));
  if (others.some((path) => isFootprints(path) || isImage(path) || isWorldFile(path))) return false;
  if (!library.value) await loadLibrary(); // It knows their suffixes.
  if (paths.some(isModel)) return true;
  if (page.value === "/library/" && !paths.every(endsIn(DRAWINGS))) return true;
  return holdModels(chosen);
}

const namesIn = async ({ file }: Chosen) =>
  (await (await import("./zip")).membersOf(file)).map(({ path }) => path);

export async function offerFootprints(chosen: Chosen[]): Promise<void> {
  const files = await footprintFiles(chosen);
  if (files.length === 0)
    throw new Error(t("There is no imagery there, no file of footprints and no 3D model."));
  waiting.value = [...waiting.value, ...files];
}

/** A Shapefile's parts become one zip, as does a geodatabase. A folder's notes are passed over. */
export async function footprintFiles(chosen: Chosen[]): Promise<File[]> {
  const shapefile = chosen.find(({ path }) => SHAPEFILE_PART.test(path))?.path;
  const sets = Map.groupBy(chosen, ({ path }) => {
    if (SHAPEFILE_PART.test(path)) return shapefile?.replace(SHAPEFILE_PART, ".zip") ?? "";
    if (!GEODATABASE_TABLE.test(path)) return "";
    return path.includes("/") ? path.replace(/(\.gdb)?\/[^/]*$/i, ".zip") : "geodatabase.zip";
  });
  const others = sets.get("") ?? [];
  sets.delete("");
  const hasTables = chosen.some(({ path }) => GEODATABASE_TABLE.test(path));
  const isLoose = (path: string) =>
    !path.includes("/") && !hasTables && !(chosen.length > 1 && endsIn(SCHEMAS)(path));
  let whole = others.filter(({ path }) => isLoose(path) || isZip(path) || isFootprints(path));
  if (whole.length + sets.size === 0) whole = others.filter(({ path }) => endsIn([".xml"])(path));
  const files = whole.map(({ file }) => file);
  for (const [name, set] of sets) {
    const parts = set.map(({ file }) => file);
    files.push(await (await import("./zip")).zipped(parts, name.replace(/.*\//, "")));
  }
  return files;
}

async function sorted(chosen: Chosen[]): Promise<Delivery> {
  const paths = chosen.map(({ path }) => path);
  const hasSheets = holdsImagery(paths);
  const shapefiles = new Set(paths.filter(endsIn([".shp"])).map(stem));
  const sheets = new Set(paths.filter(isImage).map(stem));
  const opened = new Set(paths.filter(endsIn(config.imagery.suffixes)).map(stem));
  const delivery: Delivery = { imagery: [], footprints: [] };
  for (const each of chosen) {
    const { path, file } = each;
    if (isClosedFormat(path) && opened.has(stem(path))) continue; // It has been converted.
    if (isZip(path)) {
      const inside = await namesIn(each);
      if (holdsImagery(inside)) delivery.imagery.push(each);
      if (inside.some(isFootprints)) delivery.footprints.push(each);
    } else if (
      hasSheets &&
      sheets.has(stem(path)) &&
      (isImage(path) || (isSidecar(path) && file.size > 0))
    ) {
      delivery.imagery.push(each);
    } else if (isFootprints(path) || GEODATABASE_TABLE.test(path) || shapefiles.has(stem(path))) {
      delivery.footprints.push(each);
    }
  }
  return delivery;
}

function holdsImagery(paths: string[]): boolean {
  const images = paths.filter(isImage);
  if (!paths.some(isFootprints)) return images.length > 0;
  const placed = new Set(paths.filter(isSidecar).map(stem));
  return images.some((path) => !endsIn(PICTURES)(path) || placed.has(stem(path)));
}

/** What a file shares with its sidecars: `a/sheet.tif.aux.xml` gives `a/sheet`. */
const stem = (path: string) => path.toLowerCase().replace(/\.[^/]*$/, "");
