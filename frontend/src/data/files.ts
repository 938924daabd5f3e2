/** Sorts the files that a user gives into imagery, footprints and models, which wait their turn. */

import { signal } from "@preact/signals";
import { config } from "../config";
import { fillDetails } from "../library/adding";
import { isCityFile, isModel, type Models, packed } from "../library/offers";
import { searchByPicture } from "../library/queries";
import { library, loadLibrary } from "../state/library";
import { attempt } from "../state/notices";
import { go, page } from "../state/route";
import { resumeWith } from "../state/transfers";
import { type Chosen, isContent } from "./chosen";

const SHAPEFILE_PART = /\.(shp|shx|dbf|prj|cpg|qix|sbn|sbx|qmd|shp\.xml)$/i;
/** These turn up beside footprints too, as a logo or a preview. A sidecar makes one a sheet. */
const PICTURES = [".png", ".jpg", ".jpeg"];
const BESIDE_MODELS = [...PICTURES, ".csv", ".json"];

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
const isFootprints = (path: string) => !isZip(path) && endsIn([...config.suffixes, ".shp"])(path);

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
  if (page.value === "/library/" || paths.some(isModel)) return true;
  return (await Promise.all(chosen.map(isCityFile))).includes(true);
}

const namesIn = async ({ file }: Chosen) =>
  (await (await import("./zip")).namesIn(file)).filter(isContent);

export async function offerFootprints(chosen: Chosen[]): Promise<void> {
  const files = await footprintFiles(chosen);
  if (files.length === 0)
    throw new Error("There is no imagery there, no file of footprints and no 3D model.");
  waiting.value = [...waiting.value, ...files];
}

/** The loose parts of a Shapefile become one zip. A folder's other files are passed over. */
export async function footprintFiles(chosen: Chosen[]): Promise<File[]> {
  const parts = chosen.filter(({ path }) => SHAPEFILE_PART.test(path)).map(({ file }) => file);
  const files = chosen
    .filter(({ path }) => !SHAPEFILE_PART.test(path))
    .filter(({ path }) => !path.includes("/") || isZip(path) || isFootprints(path))
    .map(({ file }) => file);
  if (parts[0]) {
    const { zipped } = await import("./zip");
    files.push(await zipped(parts, parts[0].name.replace(SHAPEFILE_PART, ".zip")));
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
    } else if (isFootprints(path) || shapefiles.has(stem(path))) {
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
