/** The tolerances, leave-outs and height models of a comparison. */

import { Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer, Schemas } from "../api/client";
import { upload } from "../api/upload";
import { FilePicker } from "../data/DropZone";
import { t, tn } from "../i18n";
import { CrsField } from "../imagery/fields";
import { Choice, Progress, Quantity } from "../shell/controls";
import { lastArea } from "../state/route";
import { type LeftOut, LeftOutValues } from "./LeftOutValues";

type Options = Schemas["ComparisonOptionsRequest"];
type Model = "surface" | "terrain";

const UNITS = [
  { value: "", label: t("As the files say") },
  { value: "m", label: t("Metres") },
  { value: "cm", label: t("Centimetres") },
  { value: "ft", label: t("Feet") },
];

/** `send` uploads the height models, and gives the options. What is left blank has its default. */
export function useOptions(register?: Layer) {
  const [options, setOptions] = useState<Options>({});
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [files, setFiles] = useState<Record<Model, File[]>>({ surface: [], terrain: [] });
  const [sending, setSending] = useState<{ label: string; done: number }>();
  const [leftOut, setLeftOut] = useState<LeftOut>();
  const set = (changes: Options) => setOptions({ ...options, ...changes });
  const text = (name: string) => ({
    value: typed[name] ?? "",
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  const number = (name: string) => (typed[name] ? Number(typed[name]) : undefined);

  async function uploaded(model: Model): Promise<string[]> {
    const ids = [];
    for (const file of files[model]) {
      const label = t("Uploading {name}", { name: file.name });
      const onProgress = (bytes: number) => setSending({ label, done: bytes / file.size });
      ids.push(await upload(file, { onProgress }).finally(() => setSending(undefined)));
    }
    return ids;
  }
  async function send(): Promise<Options> {
    return {
      ...options,
      min_area_m2: number("area"),
      min_width_m: number("width"),
      leave_out_below_m2: number("below"),
      leave_out_values: leftOut?.values.length ? [leftOut] : [],
      surface: await uploaded("surface"),
      terrain: await uploaded("terrain"),
    };
  }

  const picker = (model: Model, label: string) => (
    <div class="tick">
      <FilePicker
        class="button"
        onPick={(chosen) => setFiles({ ...files, [model]: chosen.map(({ file }) => file) })}
      >
        <Upload size={16} aria-hidden />
        {label}
      </FilePicker>
      {files[model].length > 1
        ? tn("{count} file", "{count} files", files[model].length)
        : files[model][0]?.name}
    </div>
  );

  const fields = (
    <div class="stack compare-options">
      <fieldset class="stack">
        <legend>{t("Tolerances")}</legend>
        <div class="pairs">
          <Quantity
            label={t("Least area of a change (m²)")}
            placeholder="8"
            min={0}
            {...text("area")}
          />
          <Quantity
            label={t("Least width of a change (m)")}
            placeholder="1"
            min={0}
            {...text("width")}
          />
        </div>
        <small>{t("They rise by themselves where the detected outlines are rough.")}</small>
      </fieldset>
      <fieldset class="stack">
        <legend>{t("Leave out")}</legend>
        <Quantity label={t("Buildings smaller than (m²)")} min={0} {...text("below")} />
        {register && !register.detection && (
          <LeftOutValues key={register.id} register={register} onChange={setLeftOut} />
        )}
        <label class="tick">
          <input
            type="checkbox"
            disabled={!lastArea.value}
            onChange={({ currentTarget }) =>
              set({ leave_out_area: currentTarget.checked ? lastArea.value : undefined })
            }
          />
          {lastArea.value
            ? t("The area that is drawn on the map")
            : t("The area that is drawn on the map (draw one there first)")}
        </label>
      </fieldset>
      <fieldset class="stack">
        <legend>{t("Heights")}</legend>
        <small>{t("They give each building its height, and count as evidence.")}</small>
        {picker("surface", t("Choose an nDSM or DSM"))}
        {files.surface.length > 0 && (
          <>
            {picker("terrain", t("For a DSM, choose its DTM"))}
            <Choice
              label={t("Unit of height")}
              value={options.height_unit ?? ""}
              options={UNITS}
              onChange={(unit) =>
                set({ height_unit: (unit as Options["height_unit"]) || undefined })
              }
            />
            <CrsField
              hint={t("Only if the files state none.")}
              value={options.height_crs ?? ""}
              onChange={(crs) => set({ height_crs: crs || undefined })}
            />
            <label class="tick">
              <input
                type="checkbox"
                onChange={({ currentTarget }) => set({ heights_are_older: currentTarget.checked })}
              />
              {t("They are older than the imagery")}
            </label>
          </>
        )}
        {sending && <Progress {...sending} />}
      </fieldset>
    </div>
  );
  return { fields, send };
}
