import { api, byId, call, Unreachable } from "./client";

const PIECE_BYTES = 8 * 1024 ** 2;
const RETRY_MS = 2000;
const MAX_RETRIES = 30;

/** Send a file in pieces, going on after a lost connection. Resolves to the upload's id. */
export async function upload(
  file: File,
  onProgress: (done: number) => void,
  signal?: AbortSignal,
): Promise<string> {
  const { name, size } = file;
  const { id } = await call(api.POST("/api/uploads/", { body: { name, size } }));
  let offset = 0;
  let retries = 0;
  while (offset < size) {
    try {
      if (retries > 0) offset = (await call(api.GET("/api/uploads/{id}/", byId(id)))).received;
      if (offset < size) offset = await send(id, file, offset, signal);
      retries = 0;
      onProgress(offset / size);
    } catch (error) {
      if (!(error instanceof Unreachable) || ++retries > MAX_RETRIES) throw error;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
  return id;
}

async function send(id: string, file: File, offset: number, signal?: AbortSignal) {
  const request = api.PUT("/api/uploads/{id}/content/", {
    params: { path: { id }, query: { offset } },
    headers: { "Content-Type": "application/octet-stream" },
    body: "",
    bodySerializer: () => file.slice(offset, offset + PIECE_BYTES),
    signal,
  });
  return (await call(request)).received;
}
