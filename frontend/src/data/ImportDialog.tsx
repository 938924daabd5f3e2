import { useState } from "preact/hooks";
import { api, byId, call, type Job, type Layer, type Preview, type Schemas } from "../api/client";
import { EditionDialog } from "../editions/EditionDialog";
import { rich, t, tn } from "../i18n";
import { Button, Choice, Facts, Problem, Progress, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { ending } from "../state/jobs";
import { layerWithId, loadLayers } from "../state/layers";
import { attempt } from "../state/notices";
import { go, mapOf } from "../state/route";
import { DistrictsDialog } from "../summary/DistrictsDialog";
import { CategoryPicker, saysNothing } from "../surroundings/CategoryPicker";
import { ColumnPicker } from "./ColumnPicker";
import { ContextChoice } from "./ContextChoice";
import { CONTENTS } from "./contents";
import { Flaws } from "./Flaws";
import { waiting } from "./files";
import { PreviewMap } from "./PreviewMap";
import { ReadingOptions } from "./ReadingOptions";
import { type Contents, type ReadOptions, usePreview } from "./usePreview";

type Order = Omit<Schemas["ImportRequest"], "upload" | "options" | "holds">;

export function ImportDialog({ file, onClose }: { file: File; onClose(): void }) {
  const [options, setOptions] = useState<ReadOptions>({});
  const [said, setSaid] = useState<Contents>();
  const [edits, setEdits] = useState<Order>({});
  const [updating, setUpdating] = useState<Layer>();
  const { uploadId, waitingFor, preview, error, question } = usePreview(file, options, said);
  const holds = said ?? preview?.holds;
  const order = { ...(preview && suggestions(preview)), ...edits };
  const edit = (changes: Order) => setEdits({ ...edits, ...changes });
  const forgetColumns = () => setEdits(({ columns, meanings, ...others }) => others);

  function reread(next: ReadOptions) {
    setOptions(next);
    // Another layer has other columns, and another encoding spells their values differently.
    if (next.layer !== options.layer || next.encoding !== options.encoding) forgetColumns();
  }

  function say(contents: Contents) {
    setSaid(contents);
    setOptions({ ...options, layer: undefined });
    forgetColumns();
  }

  async function start(holds?: Layer["holds"]) {
    if (order.columns?.use && !order.columns.residential?.length)
      throw new Error(t("Mark at least one value of the use column as residential."));
    if (preview && order.meanings && saysNothing(preview, order.meanings))
      throw new Error(t("Say what at least some of them are: choose a category for them."));
    const body = { ...order, upload: uploadId ?? "", options, holds };
    const job = await call(api.POST("/api/layers/", { body }));
    void attempt(() => showWhenImported(job, holds));
  }

  if (said === "districts") return <DistrictsDialog file={file} onClose={onClose} />;
  if (updating) return <EditionDialog layer={updating} {...{ file, options, onClose }} />;
  const former = layerWithId(preview?.edition_of);
  const reading = (
    <ReadingOptions
      key={said}
      options={options}
      preview={preview}
      question={question}
      onApply={reread}
    />
  );
  return (
    <Dialog
      wide={Boolean(preview)}
      title={t("Import {name}", { name: file.name })}
      onClose={onClose}
      action={
        holds === "districts"
          ? undefined
          : { label: t("Import and classify"), run: () => start(holds), disabled: !preview }
      }
    >
      {former && (
        <div class="edition-offer">
          <p>
            {rich(
              "This looks like a newer edition of {name}. Updating that layer keeps its corrections and decisions.",
              { name: <strong>{former.name}</strong> },
            )}
          </p>
          <Button class="primary" onClick={() => setUpdating(former)}>
            {t("Preview the update")}
          </Button>
        </div>
      )}
      {(said || uploadId) && preview?.format !== "OpenStreetMap" && (
        <ContentsChoice value={holds} onChange={say} />
      )}
      {waitingFor && <Progress {...waitingFor} />}
      <Problem>{error}</Problem>
      {error && (question || Object.values(options).some(Boolean)) && reading}
      {preview && (
        <div class="columns">
          <div>
            <PreviewMap preview={preview} context={order.context ?? preview.context} />
            <Description preview={preview} />
            <details>
              <summary>{t("Wrong place, layer or accents?")}</summary>
              {reading}
            </details>
          </div>
          {holds === "districts" ? (
            <div>
              <p>{t("These polygons are too large to be buildings, and name no land use.")}</p>
              <Button class="primary" onClick={() => say(holds)}>
                {t("Load as districts")}
              </Button>
            </div>
          ) : (
            <div>
              <Text
                label={t("Layer name")}
                required
                value={order.name ?? ""}
                onChange={(name) => edit({ name })}
              />
              {order.meanings && (
                <CategoryPicker
                  preview={preview}
                  value={order.meanings}
                  onChange={(meanings) => edit({ meanings })}
                />
              )}
              {holds === "buildings" && (
                <ColumnPicker
                  available={preview.source_columns}
                  suggested={preview.columns}
                  value={order.columns ?? {}}
                  onChange={(columns) => edit({ columns })}
                />
              )}
              {holds === "buildings" && preview.feature_count === 0 && (
                <ContextChoice
                  bounds={preview.bounds}
                  value={"context" in order ? (order.context ?? null) : preview.context}
                  onChange={(context) => edit({ context })}
                />
              )}
              <Text
                label={t("Attribution")}
                hint={t("Whom the map and downloads credit.")}
                value={order.attribution ?? ""}
                onChange={(attribution) => edit({ attribution })}
              />
            </div>
          )}
        </div>
      )}
    </Dialog>
  );
}

function ContentsChoice({ value, onChange }: { value?: Contents; onChange(to: Contents): void }) {
  return (
    <Choice
      label={t("The file holds")}
      value={value ?? ""}
      onChange={(chosen) => onChange(chosen as Contents)}
      options={[
        ...(value ? [] : [{ value: "", label: t("Choose…") }]),
        ...Object.entries(CONTENTS).map(([value, { label }]) => ({ value, label })),
      ]}
    />
  );
}

function suggestions({ name, attribution, columns, meanings }: Preview): Order {
  return { name, attribution, ...(meanings ? { meanings } : { columns }) };
}

function Description({ preview }: { preview: Preview }) {
  const { building_count, feature_count, format, layer } = preview;
  return (
    <>
      <Facts
        rows={[
          [t("Contents"), CONTENTS[preview.holds].counted(building_count)],
          [
            t("Context"),
            feature_count > 0 &&
              tn(
                "{count} feature: roads, POIs, land use, water",
                "{count} features: roads, POIs, land use, water",
                feature_count,
              ),
          ],
          [t("Format"), layer ? t("{format}, layer {layer}", { format, layer }) : format],
          [t("Coordinates"), preview.crs_name],
          [t("Datum shift"), preview.transformation],
          [t("Text encoding"), preview.encoding],
        ]}
      />
      {preview.flaw_count > 0 && (
        <details>
          <summary>
            {tn(
              "{count} feature repaired or skipped",
              "{count} features repaired or skipped",
              preview.flaw_count,
            )}
          </summary>
          <Flaws flaws={preview.flaws} total={preview.flaw_count} />
        </details>
      )}
    </>
  );
}

/** Open the new layer's map or card, unless the user has turned to something else meanwhile. */
async function showWhenImported(job: Job, holds?: Contents): Promise<void> {
  const startedAt = location.href;
  if ((await ending(job)).state !== "succeeded") return;
  const { result } = await call(api.GET("/api/jobs/{id}/", byId(job.id)));
  const stayed = location.href === startedAt && waiting.value.length === 0;
  await loadLayers();
  if (stayed) go(holds === "buildings" ? mapOf((result as { layer: number }).layer) : "/data/");
}
