/** How to train: the choices that lie under Advanced. */

import { useState } from "preact/hooks";
import { api, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { config } from "../config";
import { t } from "../i18n";
import { labelOf, useDetectors } from "../imagery/detectors";
import { Choice, Problem, Quantity, Text } from "../shell/controls";
import { FileField, useFile } from "./FileField";
import type { Order, Run } from "./trainings";

const BANDS = [
  { value: "rgb", label: t("Red, green, blue"), needs: ["red", "green", "blue"] },
  { value: "nrg", label: t("Near-infrared, red, green"), needs: ["nir", "red", "green"] },
  { value: "rgbn", label: t("All four bands"), needs: ["red", "green", "blue", "nir"] },
];
const WORDS: Record<string, string> = {
  preset: t("Size of the network"),
  slim: t("Slim, for a CPU"),
  paper: t("ResNet-101, for a GPU"),
  layers: t("What learns"),
  all: t("Heads, then all layers"),
  heads: t("The heads alone"),
};
const FILE = "uploads/";
const HUB = "hub/";
const FOREIGN_STARTS = [
  { value: FILE, label: t("A file of COCO or ImageNet weights…") },
  { value: HUB, label: t("A model on Hugging Face…") },
];

const UNCHOSEN = { minutes: "", options: {} as Record<string, string>, start: "", hubName: "" };

/** What the user leaves alone is as in the `previous` run, if there was one. */
export function useOrder(fromPatches = false, previous?: Run) {
  const { value = [], error } = useAnswer(null, () => call(api.GET("/api/training-methods/")));
  const methods = value.filter((each) => each.learns_from_patches || !fromPatches);
  const initial = {
    ...UNCHOSEN,
    method: previous?.method ?? ("" as string),
    minutes: String(previous?.minutes ?? ""),
    bands: previous?.bands ?? ("" as string),
    options: previous?.options ?? {},
  };
  const [changes, setChanges] = useState<Partial<typeof initial>>({});
  const draft = { ...initial, ...changes };
  const change = (more: typeof changes) => setChanges({ ...changes, ...more });
  const weightsFile = useFile();
  const method = methods.find(({ id }) => id === draft.method) ?? methods[0];
  const minutes = Number(draft.minutes) || method?.minutes;

  async function weights(): Promise<string> {
    if (draft.start === FILE) return FILE + (await weightsFile.send());
    return draft.start === HUB ? HUB + draft.hubName.trim() : draft.start;
  }
  const complete = async () =>
    ({
      method: method?.id,
      minutes,
      bands: draft.bands,
      options: draft.options,
      weights: await weights(),
    }) as Order;
  return { methods, method, minutes, draft, change, weightsFile, complete, error };
}

type Ordering = ReturnType<typeof useOrder>;

/** `bands` are those of the imagery, if they are known. */
export function OrderFields({ order, bands }: { order: Ordering; bands?: string[] }) {
  const { methods, method, draft, change, error } = order;
  if (!method) return <Problem>{error?.message}</Problem>;
  const possible = BANDS.filter(({ needs }) =>
    needs.every((band) => bands?.includes(band) ?? true),
  );
  return (
    <>
      <Choice
        label={t("Method")}
        hint={method.advice}
        value={method.id}
        options={methods.map(({ id, label }) => ({ value: id, label }))}
        onChange={(method) => change({ ...UNCHOSEN, method })}
      />
      <div class="pairs">
        <Quantity
          label={t("Minutes to train")}
          min={0.01}
          placeholder={String(method.minutes)}
          value={draft.minutes}
          onChange={(minutes) => change({ minutes })}
        />
        <Choice
          label={t("Bands")}
          value={draft.bands}
          options={[{ value: "", label: t("Automatic") }, ...possible]}
          onChange={(bands) => change({ bands })}
        />
        {method.options.map(({ name, values }) => (
          <Choice
            key={name}
            label={WORDS[name] ?? name}
            value={draft.options[name] ?? values[0] ?? ""}
            options={values.map((value) => ({ value, label: WORDS[value] ?? value }))}
            onChange={(value) => change({ options: { ...draft.options, [name]: value } })}
          />
        ))}
      </div>
      {method.starts_from.length > 0 && <StartingWeights order={order} />}
    </>
  );
}

function StartingWeights({ order }: { order: Ordering }) {
  const { method, draft, change, weightsFile } = order;
  const earlier = useDetectors().value?.filter(
    ({ shipped, card }) => !shipped && method?.starts_from.some((id) => id === card.method),
  );
  return (
    <>
      <Choice
        label={t("Starting weights")}
        value={draft.start}
        onChange={(start) => change({ start })}
        options={[
          {
            value: "",
            label: draft.options.preset === "paper" ? t("None") : t("The shipped model"),
          },
          ...(earlier ?? []).map((each) => ({ value: each.id, label: labelOf(each) })),
          ...(method?.id === "maskrcnn" && config.user.isAdministrator ? FOREIGN_STARTS : []),
        ]}
      />
      {draft.start === FILE && (
        <FileField label={t("Choose the weights")} suffixes={[]} pending={weightsFile} />
      )}
      {draft.start === HUB && (
        <Text
          label={t("Its name")}
          hint={t("The server will download it.")}
          placeholder="timm/resnet50.a1_in1k"
          required
          value={draft.hubName}
          onChange={(hubName) => change({ hubName })}
        />
      )}
    </>
  );
}
