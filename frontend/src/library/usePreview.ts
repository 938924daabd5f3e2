import { useEffect, useRef, useState } from "preact/hooks";
import type { Query, Schemas } from "../api/client";
import { upload } from "../api/upload";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { ask, discard, whenRead } from "./queries";

export type Reading = Pick<Schemas["NewQueryRequest"], "up" | "crs">;

interface Preview {
  uploads?: string[];
  query?: Query;
  waitingFor?: { label: string; done?: number };
  error?: string;
  /** Leave the query on the server when the preview closes. */
  spare(): void;
}

/** Upload files, and read their first models again whenever the up axis or the CRS changes. */
export function usePreview(files: File[], reading: Reading): Preview {
  const [done, setDone] = useState(0);
  const stored = useAnswer(null, async (signal) => {
    const total = files.reduce((sum, { size }) => sum + size, 0);
    const ids: string[] = [];
    let sent = 0;
    for (const file of files) {
      ids.push(
        await upload(file, { signal, onProgress: (more) => setDone((sent + more) / total) }),
      );
      sent += file.size;
    }
    return ids;
  });
  const uploads = stored.value;

  // The uploads go with the last query that holds them, so none is discarded until the end.
  const made = useRef(new Set<string>());
  useEffect(() => () => made.current.forEach(discard), []);
  const read = useAnswer([uploads, reading], async (signal) => {
    if (!uploads) return undefined;
    const { id } = await ask({ uploads, ...reading });
    made.current.add(id);
    return whenRead(id, signal);
  });

  const query = read.value;
  const uploading = stored.loading && { label: t("Uploading"), done };
  return {
    uploads,
    query,
    waitingFor: uploading || (read.loading ? { label: t("Reading the models") } : undefined),
    error: (stored.error ?? read.error)?.message,
    spare: () => made.current.delete(query?.id ?? ""),
  };
}
