/** The controls in a building's panel. One click saves, and the history below undoes it. */

import type { ComponentChildren } from "preact";
import type { Building } from "../api/client";
import { config, swatch } from "../config";
import { t } from "../i18n";
import { Dot, Problem } from "../shell/controls";
import { type Correctable, correctBuilding } from "./actions";
import { classesOf, labelOf } from "./describe";
import { useAction } from "./useAction";

const WITHDRAW: Record<Correctable, string> = {
  use: t("Withdraw the corrected use"),
  use_type: t("Withdraw the corrected type"),
  shape: t("Withdraw the corrected shape"),
};

export function CorrectUse({ building }: { building: Building }) {
  const { option, withdrawal, error } = useCorrecting(building);
  return (
    <Corrector label={t("Correct or confirm the use")} error={error}>
      {Object.entries(config.typesOfUse).map(([use, types]) => (
        <div key={use} class="picks">
          {option("use", use)}
          {types.map((type) => option("use_type", type))}
        </div>
      ))}
      {withdrawal("use")}
      {withdrawal("use_type")}
    </Corrector>
  );
}

export function CorrectShape({ building }: { building: Building }) {
  const { option, withdrawal, error } = useCorrecting(building);
  return (
    <Corrector label={t("Correct or confirm the shape")} error={error}>
      <div class="picks">{classesOf("shape").map((shape) => option("shape", shape))}</div>
      {withdrawal("shape")}
    </Corrector>
  );
}

function Corrector(props: { label: string; error: string; children: ComponentChildren }) {
  return (
    <details class="corrector for-editors">
      <summary>{props.label}</summary>
      <div class="stack">
        {props.children}
        <Problem>{props.error}</Problem>
      </div>
    </details>
  );
}

function useCorrecting(building: Building) {
  const { run, error } = useAction();
  const corrected: Record<Correctable, string> = {
    use: building.corrected_use,
    use_type: building.corrected_type,
    shape: building.corrected_shape,
  };
  const set = (field: Correctable, value: string) =>
    value !== corrected[field] &&
    run(() => correctBuilding(building.id, { field, value, replaces: corrected[field] }));

  const option = (field: Correctable, value: string) => (
    <button
      key={value}
      type="button"
      class={`pick ${field}`}
      aria-pressed={corrected[field] === value}
      onClick={() => set(field, value)}
    >
      {field !== "use_type" && <Dot colour={swatch(field, value).colour} />}
      {labelOf(field, value)}
    </button>
  );
  const withdrawal = (field: Correctable) =>
    corrected[field] && (
      <button type="button" class="link" onClick={() => set(field, "")}>
        {WITHDRAW[field]}
      </button>
    );
  return { option, withdrawal, error };
}
