import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { config } from "../config";
import { measure } from "../format";
import { t, tn } from "../i18n";
import { Button, Problem, Quantity } from "../shell/controls";
import { loadLayers } from "../state/layers";

type Name = keyof Schemas["Assumptions"];

const FLOORS_HINTS = {
  measured: t("The median of those that record their floors."),
  usual: t("A usual figure, as too few record their floors."),
};
const FIELDS: { name: Name; label: string; hints: Record<string, string> }[] = [
  {
    name: "area_per_person_m2",
    label: t("Floor area a person, in m²"),
    hints: {
      measured: t("As in the districts that have a population."),
      usual: t("A usual figure. Places differ widely, so set yours or load populations."),
    },
  },
  { name: "house_floors", label: t("Floors assumed for houses"), hints: FLOORS_HINTS },
  { name: "apartments_floors", label: t("Floors assumed for apartments"), hints: FLOORS_HINTS },
];

export function Assumptions(props: { layer: Layer; breakdown: Schemas["Breakdown"] }) {
  const { assumptions, floors_assumed } = props.breakdown;
  const [edits, setEdits] = useState<Partial<Record<Name, string>>>({});
  const [error, setError] = useState("");
  const saved = (name: string) =>
    assumptions[name]?.origin === "set" ? assumptions[name].number : null;
  const changes = Object.entries(edits)
    .map(([name, text]) => [name, text === "" ? null : Number(text)] as const)
    .filter(([name, value]) => value !== saved(name));

  function save(event: Event) {
    event.preventDefault();
    setError("");
    const request = { ...byId(props.layer.id), body: Object.fromEntries(changes) };
    call(api.PATCH("/api/layers/{id}/assumptions/", request))
      .then(loadLayers)
      .catch((failure: Error) => setError(failure.message));
  }

  return (
    <form class="card summary-part" aria-label={t("How residents are estimated")} onSubmit={save}>
      <h2>{t("How residents are estimated")}</h2>
      <p>
        {t(
          "A district’s population is shared among its residential buildings by floor area, which is footprint times floors. Where there is no population, each person is given the floor area below.",
        )}{" "}
        {tn(
          "Floors are assumed for {count} residential building with no believable number on record.",
          "Floors are assumed for {count} residential buildings with no believable number on record.",
          floors_assumed,
        )}
      </p>
      <div class="assumption-fields">
        {FIELDS.map(({ name, label, hints }) => {
          const { number = 0, origin = "" } = assumptions[name] ?? {};
          return (
            <Quantity
              key={name}
              label={label}
              hint={hints[origin] ?? t("Empty it to let Eaves choose.")}
              placeholder={origin === "set" ? "" : measure(number)}
              min={1}
              disabled={!config.user.canEdit}
              value={edits[name] ?? String(saved(name) ?? "")}
              onChange={(text) => setEdits({ ...edits, [name]: text })}
            />
          );
        })}
      </div>
      <Problem>{error}</Problem>
      <Button type="submit" class="primary for-editors" disabled={changes.length === 0}>
        {t("Save")}
      </Button>
    </form>
  );
}
