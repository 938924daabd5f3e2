import { api, byId, call, Unreachable } from "./client";
import { pause } from "./useAnswer";

const PIECE_BYTES = 8 * 1024 ** 2;
const RETRY_MS = 2000;
const MAX_RETRIES = 30;

interface Options {
  /** An upload of this same file, begun earlier, to go on with. */
  id?: string;
  onProgress?(received: number, id: string): void;
  signal?: AbortSignal;
}

/** Send a file in pieces, going on after a lost connection. Resolves to the upload's id. */
export async function upload(file: File, { id, onProgress, signal }: Options): Promise<string> {
  let failures = 0;
  for (;;) {
    try {
      let state = await find(file, id, signal);
      id = state.id;
      onProgress?.(state.received, id);
      while (state.received < file.size) {
        state = await send(id, file, state.received, signal);
        failures = 0;
        onProgress?.(state.received, id);
      }
      return id;
    } catch (error) {
      if (!(error instanceof Unreachable) || ++failures > MAX_RETRIES) throw error;
      await pause(RETRY_MS);
    }
  }
}

/** The upload as the server has it, or a new one: it discards those that lie unused. */
async function find({ name, size }: File, id?: string, signal?: AbortSignal) {
  const known =
    id &&
    (await call(api.GET("/api/uploads/{id}/", { ...byId(id), signal })).catch((error) => {
      if (error.cause !== 404) throw error;
    }));
  return known || call(api.POST("/api/uploads/", { body: { name, size }, signal }));
}

function send(id: string, file: File, offset: number, signal?: AbortSignal) {
  const request = api.PUT("/api/uploads/{id}/content/", {
    params: { path: { id }, query: { offset } },
    headers: { "Content-Type": "application/octet-stream" },
    body: "",
    bodySerializer: () => file.slice(offset, offset + PIECE_BYTES),
    signal,
  });
  return call(request);
}
