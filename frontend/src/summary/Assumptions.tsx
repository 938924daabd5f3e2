import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { count, measure } from "../format";
import { Button, Problem, Quantity } from "../shell/controls";
import { loadLayers } from "../state/layers";

type Name = keyof Schemas["Assumptions"];

const HOMES = { house: "houses", apartments: "apartment buildings" };
const ORIGINS: Record<string, string> = {
  set: "Empty it to let Eaves choose.",
  recorded: "Now the median of those that do.",
  usual: "Too few do to go by, so this is a usual figure.",
};

export function Assumptions(props: { layer: Layer; breakdown: Schemas["Breakdown"] }) {
  const { assumptions, floors } = props.breakdown;
  const [edits, setEdits] = useState<Partial<Record<Name, string>>>({});
  const [error, setError] = useState("");
  const numberIn = (text: string) => (text === "" ? null : Number(text));
  const changes = Object.entries(edits)
    .map(([name, text]) => [name as Name, numberIn(text)] as const)
    .filter(([name, value]) => value !== assumptions[name]);
  const field = (name: Name) => ({
    min: 1,
    value: edits[name] ?? String(assumptions[name] ?? ""),
    onChange: (text: string) => setEdits({ ...edits, [name]: text }),
  });

  function save(event: Event) {
    event.preventDefault();
    setError("");
    const request = { ...byId(props.layer.id), body: Object.fromEntries(changes) };
    call(api.PATCH("/api/layers/{id}/assumptions/", request))
      .then(loadLayers)
      .catch((failure: Error) => setError(failure.message));
  }

  return (
    <form class="card summary-part" aria-label="How residents are estimated" onSubmit={save}>
      <h2>How residents are estimated</h2>
      <p>
        A residential building’s floor area is its footprint times its floors. A district’s
        population is shared among its homes by floor area. Where there is no population, each
        person is given the floor area below.
      </p>
      <div class="assumption-fields">
        <Quantity
          label="Floor area a person, in m²"
          hint="Measured outside the walls, so with stairs and landings."
          required
          {...field("area_per_person_m2")}
        />
        {(["house", "apartments"] as const).map((type) => {
          const { number = 0, origin = "", buildings = 0 } = floors[type] ?? {};
          return (
            <Quantity
              key={type}
              label={`Floors assumed for ${HOMES[type]}`}
              hint={`For the ${count(buildings)} that record no believable number. ${ORIGINS[origin]}`}
              placeholder={measure(number)}
              {...field(`${type}_floors`)}
            />
          );
        })}
      </div>
      <Problem>{error}</Problem>
      <Button type="submit" class="primary" disabled={changes.length === 0}>
        Save
      </Button>
    </form>
  );
}
