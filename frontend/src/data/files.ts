/** The files that are waiting to be imported. */

import { signal } from "@preact/signals";
import { attempt } from "../state/notices";

export const SHAPEFILE_PARTS = [".shp", ".shx", ".dbf", ".prj", ".cpg"];
const SHAPEFILE_PART = /\.(shp|shx|dbf|prj|cpg|qix|sbn|sbx|qmd|shp\.xml)$/i;

export const waiting = signal<File[]>([]);

/** Queue files for import. The loose parts of a Shapefile become one zip. */
export function offer(files: File[]): void {
  void attempt(async () => {
    const parts = files.filter((file) => SHAPEFILE_PART.test(file.name));
    const whole = files.filter((file) => !parts.includes(file));
    if (parts.length > 0) whole.push(await zipped(parts));
    waiting.value = [...waiting.value, ...whole];
  });
}

async function zipped(parts: File[]): Promise<File> {
  const { zipSync } = await import("fflate");
  const entries = parts.map(async (part) => [part.name, new Uint8Array(await part.arrayBuffer())]);
  const archive = zipSync(Object.fromEntries(await Promise.all(entries)), { level: 0 });
  const name = parts[0]?.name.replace(SHAPEFILE_PART, ".zip") ?? "";
  return new File([archive as Uint8Array<ArrayBuffer>], name);
}
