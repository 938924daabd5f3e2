import { useState } from "preact/hooks";
import { api, byId, call, type Job, type Preview, type Schemas } from "../api/client";
import { counted } from "../format";
import { Facts, Problem, Progress, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { ending } from "../state/jobs";
import { loadLayers } from "../state/layers";
import { attempt } from "../state/notices";
import { go, mapOf } from "../state/route";
import { ColumnPicker } from "./ColumnPicker";
import { ContextChoice } from "./ContextChoice";
import { Flaws } from "./Flaws";
import { waiting } from "./files";
import { PreviewMap } from "./PreviewMap";
import { ReadingOptions } from "./ReadingOptions";
import { type ReadOptions, usePreview } from "./usePreview";

type Order = Omit<Schemas["ImportRequest"], "upload" | "options">;

export function ImportDialog({ file, onClose }: { file: File; onClose(): void }) {
  const [options, setOptions] = useState<ReadOptions>({});
  const [edits, setEdits] = useState<Order>({});
  const { uploadId, waitingFor, preview, error, question } = usePreview(file, options);
  const order = { ...(preview && suggestions(preview)), ...edits };
  const edit = (changes: Order) => setEdits({ ...edits, ...changes });

  function reread(next: ReadOptions) {
    setOptions(next);
    // Another layer has other columns, and another encoding spells their values differently.
    const { columns: _, ...others } = edits;
    if (next.layer !== options.layer || next.encoding !== options.encoding) setEdits(others);
  }

  async function start() {
    if (order.columns?.use && !order.columns.residential?.length)
      throw new Error("Mark at least one value of the use column as residential.");
    const body = { ...order, upload: uploadId ?? "", options };
    const job = await call(api.POST("/api/layers/", { body }));
    void attempt(() => showWhenImported(job));
  }

  const reading = (
    <ReadingOptions options={options} preview={preview} question={question} onApply={reread} />
  );
  return (
    <Dialog
      wide={Boolean(preview)}
      title={`Import ${file.name}`}
      onClose={onClose}
      action={{ label: "Import and classify", run: start, disabled: !preview }}
    >
      {waitingFor && <Progress {...waitingFor} />}
      <Problem>{error}</Problem>
      {error && (question || Object.values(options).some(Boolean)) && reading}
      {preview && (
        <div class="columns">
          <div>
            <PreviewMap preview={preview} context={order.context ?? preview.context} />
            <Contents preview={preview} />
            <details>
              <summary>Wrong place, layer or accents?</summary>
              {reading}
            </details>
          </div>
          <div>
            <Text
              label="Layer name"
              required
              value={order.name ?? ""}
              onChange={(name) => edit({ name })}
            />
            <ColumnPicker
              available={preview.source_columns}
              suggested={preview.columns}
              value={order.columns ?? {}}
              onChange={(columns) => edit({ columns })}
            />
            {preview.feature_count === 0 && (
              <ContextChoice
                bounds={preview.bounds}
                value={"context" in order ? (order.context ?? null) : preview.context}
                onChange={(context) => edit({ context })}
              />
            )}
            <Text
              label="Attribution"
              hint="Whom the map and downloads credit."
              value={order.attribution ?? ""}
              onChange={(attribution) => edit({ attribution })}
            />
          </div>
        </div>
      )}
    </Dialog>
  );
}

function suggestions({ name, attribution, columns }: Preview): Order {
  return { name, attribution, columns };
}

function Contents({ preview }: { preview: Preview }) {
  const { building_count, feature_count, format, layer } = preview;
  return (
    <>
      <Facts
        rows={[
          ["Contents", counted(building_count, "building")],
          [
            "Context",
            feature_count > 0 &&
              `${counted(feature_count, "feature")}: roads, POIs, land use, water`,
          ],
          ["Format", layer ? `${format}, layer ${layer}` : format],
          ["Coordinates", preview.crs_name],
          ["Datum shift", preview.transformation],
          ["Text encoding", preview.encoding],
        ]}
      />
      {preview.flaw_count > 0 && (
        <details>
          <summary>{counted(preview.flaw_count, "feature")} repaired or skipped</summary>
          <Flaws flaws={preview.flaws} total={preview.flaw_count} />
        </details>
      )}
    </>
  );
}

/** Open the new layer's map, unless the user has turned to something else in the meantime. */
async function showWhenImported(job: Job): Promise<void> {
  const startedAt = location.href;
  if ((await ending(job)).state !== "succeeded") return;
  const { result } = await call(api.GET("/api/jobs/{id}/", byId(job.id)));
  const stayed = location.href === startedAt && waiting.value.length === 0;
  await loadLayers();
  if (stayed) go(mapOf((result as { layer: number }).layer));
}
