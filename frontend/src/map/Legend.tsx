import { X } from "lucide-preact";
import { api, call, type Layer } from "../api/client";
import { pause, useAnswer } from "../api/useAnswer";
import { config, FIELDS, type Field, swatch } from "../config";
import { count } from "../format";
import { rich, t, tn } from "../i18n";
import { Problem, Tabs } from "../shell/controls";
import { Link } from "../shell/Link";
import { isActive, jobs } from "../state/jobs";
import { minConfidence } from "../state/layers";
import {
  area,
  chosen,
  colour,
  isFiltered,
  type Selection,
  selection,
  update,
} from "../state/route";
import { Classes } from "./Classes";

const SLIDING_PAUSE_MS = 60;
const TITLES: Record<Field, string> = {
  use: t("Use"),
  shape: t("Shape"),
  confidence: t("Confidence"),
};
const NOTES: Record<Field, string> = {
  use: t("The corrected or recorded use where there is one, and otherwise the predicted use."),
  shape: t("The letter that the outline is most like, seen from above."),
  confidence: t("How sure the model is of each building’s use."),
};

export function useSummary(layer: Layer, chosen: Selection) {
  const query = { ...chosen, min_confidence: minConfidence.value };
  return useAnswer([layer.id, layer.revision, query], async (signal) => {
    // A slider passes many values, and the server would count the layer for each.
    if (layer.detection) await pause(SLIDING_PAUSE_MS);
    const params = { path: { id: layer.id }, query };
    return call(api.GET("/api/layers/{id}/summary/", { params, signal }));
  });
}

export function Legend({ layer }: { layer: Layer }) {
  const { value: summary, error } = useSummary(layer, selection.value);
  const field = colour.value;
  const isRetired = selection.value.status === "retired";
  const narrowed = isFiltered.value || area.value;
  function total(): string {
    if (isRetired)
      return summary
        ? tn("{count} retired building", "{count} retired buildings", summary.total)
        : "";
    if (layer.detection)
      return summary ? tn("{count} building", "{count} buildings", summary.total) : "";
    return narrowed && summary
      ? tn("{shown} of {count} building", "{shown} of {count} buildings", layer.building_count, {
          shown: count(summary.total),
        })
      : tn("{count} building", "{count} buildings", layer.building_count);
  }
  return (
    <section class="legend">
      <Tabs
        label={t("Colour by")}
        value={field}
        options={FIELDS.map((value) => ({ value, label: TITLES[value] }))}
        onChange={(colour) => update({ colour })}
      />
      <p class="total" role="status">
        {area.value ? t("{buildings}, in the drawn area", { buildings: total() }) : total()}
      </p>
      {layer.classification ? (
        <Classes
          swatches={config.legends[field]}
          shown={
            chosen(field).length > 0
              ? chosen(field)
              : config.legends[field].map(({ value }) => value)
          }
          counts={summary?.[field]}
          onChange={(kept) => update({ [field]: kept })}
        />
      ) : (
        <p class="muted">
          <NoClasses layer={layer} />
        </p>
      )}
      {FIELDS.filter((each) => chosen(each).length > 0).map((each) => (
        <button
          key={each}
          type="button"
          class="chip"
          title={t("Remove this filter")}
          onClick={() => update({ [each]: null })}
        >
          {filterLabel(each)}
          <X size={14} aria-label={t("Remove this filter")} />
        </button>
      ))}
      <Problem>{error?.message}</Problem>
      {layer.classification && <p class="muted">{NOTES[field]}</p>}
      {field !== "shape" && <p class="muted">{layer.classification?.use_basis}</p>}
    </section>
  );
}

function NoClasses({ layer: { detection, building_count } }: { layer: Layer }) {
  const isUnderWay = Object.values(jobs.value).some(
    (job) => isActive(job) && detection && [job.id, job.parent].includes(detection.job),
  );
  if (isUnderWay) return <>{t("Shapes and uses follow once all the buildings are found.")}</>;
  if (detection?.complete && building_count === 0)
    return (
      <>{t("If there are buildings here, check the imagery’s bands and coordinate system.")}</>
    );
  return (
    <>
      {rich("This layer is not classified yet. If no job is under way, {classifyIt}.", {
        classifyIt: <Link href="/data/">{t("classify it under Data")}</Link>,
      })}
    </>
  );
}

function filterLabel(field: Field): string {
  const [first, ...others] = chosen(field);
  const several = tn(
    "{chosen} of {count} class",
    "{chosen} of {count} classes",
    config.legends[field].length,
    { chosen: others.length + 1 },
  );
  return `${TITLES[field]}: ${others.length > 0 ? several : swatch(field, first).label}`;
}
