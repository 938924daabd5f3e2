/** Zip files in the browser. Loaded on demand. */

import {
  BlobReader,
  BlobWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";

/** Reads only the archive's index, whatever its size. The server explains a damaged one. */
export async function namesIn(archive: File): Promise<string[]> {
  const entries = await new ZipReader(new BlobReader(archive)).getEntries().catch(() => []);
  return entries.filter((entry) => !entry.directory).map((entry) => entry.filename);
}

export async function zipped(files: File[], name: string): Promise<File> {
  const archive = new ZipWriter(new BlobWriter(), { level: 0, useWebWorkers: false });
  for (const file of files) await archive.add(file.name, new BlobReader(file));
  return new File([await archive.close()], name);
}
