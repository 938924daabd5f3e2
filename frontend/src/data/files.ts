/** Sorts the files that a user gives into imagery and footprints, which then wait their turn. */

import { signal } from "@preact/signals";
import { config } from "../config";
import { attempt } from "../state/notices";
import { go, page } from "../state/route";
import { resumeWith } from "../state/transfers";
import { type Chosen, isContent } from "./chosen";

const SHAPEFILE_PART = /\.(shp|shx|dbf|prj|cpg|qix|sbn|sbx|qmd|shp\.xml)$/i;
/** These turn up beside footprints too, as a logo or a preview. A sidecar makes one a sheet. */
const PICTURES = [".png", ".jpg", ".jpeg"];

export interface Delivery {
  /** Sheets, their sidecars and zips of them, which together make one collection. */
  imagery: Chosen[];
  /** What came with them and may hold footprints, such as an index of the sheets. */
  footprints: Chosen[];
}

/** A file of footprints, or a delivery of imagery. */
export const waiting = signal<(File | Delivery)[]>([]);

const endsIn = (suffixes: string[]) => (path: string) =>
  suffixes.some((suffix) => path.toLowerCase().endsWith(suffix));
export const isImage = endsIn([...config.imagery.suffixes, ...config.imagery.closed]);
export const isClosedFormat = endsIn(config.imagery.closed);
export const isZip = endsIn([".zip"]);
const isSidecar = endsIn(config.imagery.sidecars);
const isFootprints = (path: string) => !isZip(path) && endsIn([...config.suffixes, ".shp"])(path);

export function offer(given: Chosen[] | Promise<Chosen[]>): void {
  void attempt(async () => {
    const chosen = (await given).filter(({ path }) => isContent(path));
    const delivery = await sorted(chosen);
    if (delivery.imagery.length === 0) return offerFootprints(chosen);
    if (!resumeWith(delivery.imagery.map(({ file }) => file)))
      waiting.value = [...waiting.value, delivery];
    else if (page.value !== "/data/") go("/data/");
  });
}

/** The loose parts of a Shapefile become one zip. A folder's other files are passed over. */
export async function offerFootprints(chosen: Chosen[]): Promise<void> {
  const parts = chosen.filter(({ path }) => SHAPEFILE_PART.test(path)).map(({ file }) => file);
  const files = chosen
    .filter(({ path }) => !SHAPEFILE_PART.test(path))
    .filter(({ path }) => !path.includes("/") || isZip(path) || isFootprints(path))
    .map(({ file }) => file);
  if (parts[0]) {
    const { zipped } = await import("./zip");
    files.push(await zipped(parts, parts[0].name.replace(SHAPEFILE_PART, ".zip")));
  }
  if (files.length === 0) throw new Error("There is no imagery there, and no file of footprints.");
  waiting.value = [...waiting.value, ...files];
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
      const inside = (await (await import("./zip")).namesIn(file)).filter(isContent);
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
