import { Clock } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { duration, squareKm } from "../format";
import { t } from "../i18n";
import { Choice, Facts, Problem, Progress, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { type Imagery, mapOfImagery } from "../state/collections";
import { drawing } from "../state/drawing";
import { track } from "../state/jobs";
import { layers, loadLayers } from "../state/layers";
import { area, go, mapOf, page } from "../state/route";
import { AreaChoice } from "./AreaChoice";
import { labelOf, useDetectors } from "./detectors";

export function DetectDialog({ imagery, onClose }: { imagery: Imagery; onClose(): void }) {
  const [inArea, setInArea] = useState(Boolean(area.value));
  const [name, setName] = useState(() =>
    unusedName(t("Buildings in {name}", { name: imagery.name })),
  );
  const [detector, setDetector] = useState("");
  const survey = { area: inArea ? area.value : "", detector };
  const estimate = useAnswer(survey, (signal) =>
    call(
      api.POST("/api/collections/{id}/estimate/", { ...byId(imagery.id), body: survey, signal }),
    ),
  );

  async function run() {
    const body = { ...survey, name };
    const job = await call(
      api.POST("/api/collections/{id}/detect/", { ...byId(imagery.id), body }),
    );
    track(job);
    await loadLayers();
    go(mapOf(job.layer));
  }
  function draw() {
    onClose();
    if (page.value !== "/") go(mapOfImagery(imagery));
    drawing.value = "detection";
  }

  return (
    <Dialog
      title={t("Detect buildings in {name}", { name: imagery.name })}
      onClose={onClose}
      action={{ label: t("Detect"), run, disabled: estimate.loading || !estimate.value }}
    >
      <AreaChoice
        whole={t("The whole collection")}
        area={area.value}
        inArea={inArea}
        onChange={setInArea}
        onDraw={draw}
      />
      <div aria-live="polite">
        {estimate.error ? (
          <Problem>{estimate.error.message}</Problem>
        ) : (
          <div class="estimate">
            {estimate.loading || !estimate.value ? (
              <Progress label={t("Timing a sample on the server")} />
            ) : (
              <Estimate {...estimate.value} />
            )}
          </div>
        )}
      </div>
      <Text label={t("Name of the new layer")} required value={name} onChange={setName} />
      <details>
        <summary>{t("Advanced")}</summary>
        <DetectorChoice value={detector} onChange={setDetector} />
      </details>
    </Dialog>
  );
}

function Estimate({ seconds, square_km }: Schemas["Estimate"]) {
  return (
    <>
      <Clock size={20} aria-hidden />
      <p>
        <strong>
          {t("{area} will take {duration}", {
            area: squareKm(square_km),
            duration: duration(seconds),
          })}
        </strong>
        <small>{t("Outlines appear as they are found. You may close the page meanwhile.")}</small>
      </p>
    </>
  );
}

function DetectorChoice({ value, onChange }: { value: string; onChange(id: string): void }) {
  const { value: detectors = [], error } = useDetectors();
  const chosen = detectors.find(({ id }) => id === value) ?? detectors.find(({ in_use }) => in_use);
  return (
    <div class="stack">
      <Choice
        label={t("Detector")}
        value={chosen?.id ?? ""}
        onChange={onChange}
        options={detectors.map((each) => ({ value: each.id, label: labelOf(each) }))}
      />
      <Facts
        rows={[
          [t("Version"), chosen?.card.version],
          [t("Trained on"), chosen?.card.data],
        ]}
      />
      <Problem>{error?.message}</Problem>
    </div>
  );
}

function unusedName(wanted: string): string {
  const taken = new Set(layers.value.map(({ name }) => name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted} (${number})`;
  return name;
}
