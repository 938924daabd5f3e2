import { useState } from "preact/hooks";
import { api, byId, call, type Preview, type Schemas } from "../api/client";
import { withExample } from "../data/ColumnPicker";
import { PreviewMap } from "../data/PreviewMap";
import { ReadingOptions } from "../data/ReadingOptions";
import { type ReadOptions, usePreview } from "../data/usePreview";
import { t, tn } from "../i18n";
import { overlap } from "../map/bounds";
import { Choice, JobProgress, Problem, Progress } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { ending, isActive, jobs } from "../state/jobs";
import { currentLayer, layers, loadLayers } from "../state/layers";
import { go } from "../state/route";
import { summaryOf } from "./state";

type Columns = Schemas["DistrictColumnsRequest"];

/** Takes a file as the districts of a layer. */
export function DistrictsDialog({ file, onClose }: { file: File; onClose(): void }) {
  const [options, setOptions] = useState<ReadOptions>({});
  const [edits, setEdits] = useState<Columns>({});
  const [jobId, setJobId] = useState(0);
  const job = jobs.value[jobId];
  const [layerId, setLayerId] = useState("");
  const { uploadId, waitingFor, preview, error, question } = usePreview(file, options, "districts");
  const columns: Columns = { ...preview?.district_columns, ...edits };
  const beneath = layers.value.filter(({ bounds }) => preview && overlap(bounds, preview.bounds));
  const layer =
    beneath.find(({ id }) => id === (Number(layerId) || currentLayer.value?.id)) ?? beneath[0];

  function reread(next: ReadOptions) {
    setOptions(next);
    setEdits({});
  }

  async function load() {
    if (!layer || !uploadId) return;
    const request = { ...byId(layer.id), body: { upload: uploadId, options, columns } };
    const started = await call(api.POST("/api/layers/{id}/districts/", request));
    setJobId(started.id);
    const { state, error } = await ending(started);
    if (state !== "succeeded") throw new Error(error || t("Loading was cancelled."));
    await loadLayers();
    go(summaryOf(layer.id));
  }

  const reading = (
    <ReadingOptions options={options} preview={preview} question={question} onApply={reread} />
  );
  return (
    <Dialog
      wide={Boolean(preview)}
      title={t("Districts in {name}", { name: file.name })}
      onClose={onClose}
      action={{ label: t("Load districts"), run: load, disabled: !layer }}
    >
      {waitingFor && <Progress {...waitingFor} />}
      <Problem>{error}</Problem>
      {error && (question || Object.values(options).some(Boolean)) && reading}
      {preview && (
        <div class="columns">
          <div>
            <PreviewMap preview={preview} context={layer?.context ?? null} />
            <details>
              <summary>{t("Wrong place, layer or accents?")}</summary>
              {reading}
            </details>
          </div>
          <div>
            {layer ? (
              <Choice
                label={t("Layer of buildings")}
                hint={t("These districts take the place of any that it has.")}
                value={String(layer.id)}
                options={beneath.map(({ id, name }) => ({ value: String(id), label: name }))}
                onChange={setLayerId}
              />
            ) : (
              <Problem>
                {t(
                  "No layer has buildings there. Import the buildings first, or check the file’s coordinate system.",
                )}
              </Problem>
            )}
            <ColumnChoices
              preview={preview}
              columns={columns}
              onChange={(changes) => setEdits({ ...edits, ...changes })}
            />
          </div>
        </div>
      )}
      {job && isActive(job) && <JobProgress job={job} />}
    </Dialog>
  );
}

function ColumnChoices(props: { preview: Preview; columns: Columns; onChange(to: Columns): void }) {
  const { preview, columns, onChange } = props;
  const named = preview.source_columns.map(withExample);
  const names = preview.source_columns.find(({ name }) => name === columns.name)?.distinct;
  const rows = tn("{count} row", "{count} rows", preview.building_count);
  const found = names
    ? tn("{count} name in {rows}", "{count} names in {rows}", names, { rows })
    : rows;
  return (
    <>
      <Choice
        label={t("Name")}
        hint={`${found}. ${t("Rows of one name are one district.")}`}
        value={columns.name ?? ""}
        options={[{ value: "", label: t("None: number them") }, ...named]}
        onChange={(name) => onChange({ name })}
      />
      <Choice
        label={t("Population")}
        hint={t("It is spread over each district’s homes, and can be edited afterwards.")}
        value={columns.population ?? ""}
        options={[{ value: "", label: t("None: I will type it in, or do without") }, ...named]}
        onChange={(population) => onChange({ population })}
      />
    </>
  );
}
