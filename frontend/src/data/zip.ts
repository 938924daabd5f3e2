/** Zip files in the browser. Loaded on demand. */

import {
  BlobReader,
  BlobWriter,
  type FileEntry,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";
import { isContent } from "./chosen";

interface Member {
  path: string;
  /** Unpacks little more than so many bytes of it. */
  opening(bytes: number): Promise<Blob>;
}

/** Reads only the archive's index, whatever its size. The server explains a damaged one. */
export async function membersOf(archive: Blob): Promise<Member[]> {
  const entries = await new ZipReader(new BlobReader(archive)).getEntries().catch(() => []);
  return entries.flatMap((entry) =>
    entry.directory || !isContent(entry.filename)
      ? []
      : { path: entry.filename, opening: (bytes: number) => opening(entry, bytes) },
  );
}

async function opening(entry: FileEntry, bytes: number): Promise<Blob> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const sink = new WritableStream<Uint8Array<ArrayBuffer>>({
    write(chunk) {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= bytes) throw new Error("That is enough.");
    },
  });
  await entry.getData(sink, { useWebWorkers: false }).catch(() => {});
  return new Blob(chunks);
}

export async function zipped(files: File[], name: string): Promise<File> {
  const archive = new ZipWriter(new BlobWriter(), { level: 0, useWebWorkers: false });
  for (const file of files) await archive.add(file.name, new BlobReader(file));
  return new File([await archive.close()], name);
}
