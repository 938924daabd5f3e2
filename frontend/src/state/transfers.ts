/**
 * Imagery on its way to the server. The browser remembers each transfer across a reload, but not
 * the files themselves: once the user gives those again, it goes on from where it stopped.
 */

import { signal } from "@preact/signals";
import { api, call, type Schemas } from "../api/client";
import { upload } from "../api/upload";
import { config } from "../config";
import { bytes } from "../format";
import { t, tn } from "../i18n";
import { loadCollections } from "./collections";
import { track } from "./jobs";

const FILES_AT_ONCE = 3;
const STORAGE_PREFIX = `eaves transfer ${config.user.name} `;
const SAVE_EVERY_MS = 1000;

export type Details = Omit<Schemas["NewCollectionRequest"], "uploads" | "folder">;

interface Part {
  name: string;
  size: number;
  modified: number;
  received: number;
  upload?: string;
}

export interface Transfer {
  key: string;
  details: Details;
  parts: Part[];
  /** The file of each part, for as long as the page that was given them stays open. */
  files?: File[];
  running?: AbortController;
  error?: string;
}

export const transfers = signal<Transfer[]>(
  Object.entries(localStorage)
    .filter(([key]) => key.startsWith(STORAGE_PREFIX))
    .map(([key, saved]) => ({ key, ...JSON.parse(saved) })),
);

addEventListener("beforeunload", (event) => {
  if (transfers.peek().some(({ running }) => running)) event.preventDefault();
});
addEventListener("pagehide", () => {
  for (const transfer of transfers.peek()) if (transfer.running) save(transfer);
});

export function progressOf({ parts }: Transfer): { label: string; done: number } {
  const total = (key: "size" | "received") => parts.reduce((sum, part) => sum + part[key], 0);
  const whole = parts.filter((part) => part.received === part.size).length;
  const sizes = { done: bytes(total("received")), total: bytes(total("size")) };
  return {
    label:
      parts.length > 1
        ? tn(
            "{done} of {total}, {whole} of {count} file",
            "{done} of {total}, {whole} of {count} files",
            parts.length,
            { ...sizes, whole },
          )
        : t("{done} of {total}", sizes),
    done: total("received") / total("size"),
  };
}

export function begin(files: File[], details: Details): void {
  const parts = files.map(({ name, size, lastModified }) => ({
    name,
    size,
    modified: lastModified,
    received: 0,
  }));
  const transfer = { key: `${STORAGE_PREFIX}${Date.now()}`, details, parts, files };
  transfers.value = [transfer, ...transfers.value];
  void resume(transfer);
}

/** If these are the very files of an unfinished transfer, go on with it. Says whether they are. */
export function resumeWith(offered: File[]): boolean {
  const byName = new Map(offered.map((file) => [file.name, file]));
  for (const transfer of transfers.value) {
    const files = transfer.parts.flatMap(({ name, size, modified }) => {
      const file = byName.get(name);
      return file?.size === size && file.lastModified === modified ? file : [];
    });
    if (files.length !== transfer.parts.length || files.length !== offered.length) continue;
    if (!transfer.running) void resume(Object.assign(transfer, { files }));
    return true;
  }
  return false;
}

export async function resume(transfer: Transfer): Promise<void> {
  const running = new AbortController();
  amend(transfer, { running, error: undefined });
  save(transfer);
  const saving = setInterval(() => running.signal.aborted || save(transfer), SAVE_EVERY_MS);
  try {
    await sendParts(transfer, running.signal);
    const body = {
      ...transfer.details,
      uploads: transfer.parts.flatMap((part) => part.upload ?? []),
    };
    track(await call(api.POST("/api/collections/", { body })));
    await loadCollections().finally(() => discard(transfer));
  } catch (error) {
    if (running.signal.aborted) return;
    running.abort();
    save(transfer);
    amend(transfer, { running: undefined, error: (error as Error).message });
  } finally {
    clearInterval(saving);
  }
}

export function discard(transfer: Transfer): void {
  transfer.running?.abort();
  localStorage.removeItem(transfer.key);
  transfers.value = transfers.value.filter((other) => other !== transfer);
}

async function sendParts(transfer: Transfer, signal: AbortSignal): Promise<void> {
  const queue = transfer.parts.entries(); // Shared: each sender takes the next part that is left.
  async function send() {
    for (const [index, part] of queue) {
      await upload(transfer.files?.[index] as File, {
        id: part.upload,
        signal,
        onProgress: (received, upload) => amend(part, { received, upload }),
      }).catch((error: Error) => {
        throw new Error(`${part.name}: ${error.message}`);
      });
    }
  }
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, send));
}

/** Changed in place, since a transfer may have thousands of parts. */
function amend<T extends Transfer | Part>(target: T, changes: Partial<T>): void {
  Object.assign(target, changes);
  transfers.value = [...transfers.peek()];
}

function save({ key, details, parts }: Transfer): void {
  localStorage.setItem(key, JSON.stringify({ details, parts }));
}
