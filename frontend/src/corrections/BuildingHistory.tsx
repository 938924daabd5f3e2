import { api, type Building, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { counted, moment } from "../format";
import { Alteration } from "../register/Alteration";
import { Problem } from "../shell/controls";
import { author, capitalised, labelOf, NOUNS, subjectOf } from "./describe";
import { Grounds } from "./Grounds";
import { UndoButton } from "./UndoButton";

export function BuildingHistory({ building, layer }: { building: Building; layer: Layer }) {
  const { value, error } = useAnswer([building.id, layer.revision], (signal) =>
    call(api.GET("/api/buildings/{id}/history/", { ...byId(building.id), signal })),
  );
  if (!value?.count && !error) return null;
  return (
    <section aria-label="History">
      <h3>History</h3>
      <ul class="history">
        {value?.results.map((edit) => (
          <Entry key={edit.id} edit={edit} building={building.id} />
        ))}
      </ul>
      <Problem>{error?.message}</Problem>
    </section>
  );
}

function Entry({ edit, building }: { edit: Schemas["Edit"]; building: number }) {
  const { kind, change, undone_by } = edit;
  const isCorrection = kind === "corrected";
  const undone = isCorrection ? "Undone" : "Reverted";
  return (
    <li class={undone_by ? "undone" : ""}>
      <div>
        {isCorrection ? <Correction {...edit} /> : <Alteration {...edit} />}
        <Grounds {...change} />
        <small>
          {author(change)}, {moment(change.time)}
          {change.action === "edition" && ", in a newer edition"}
          {!change.building && `, with ${counted(change.building_count - 1, "other")}`}
          {undone_by && `. ${undone} by ${author(undone_by)}, ${moment(undone_by.time)}`}
        </small>
      </div>
      {!undone_by && <UndoButton change={change} building={isCorrection ? undefined : building} />}
    </li>
  );
}

function Correction({ change, before }: Schemas["Edit"]) {
  const [field, value] = subjectOf(change.after);
  const { [field]: was = "", [`${field}_source`]: source } = before as Record<string, string>;
  return (
    <p>
      {capitalised(NOUNS[field])} was {labelOf(field, was)}
      {source && ` (${source})`} →{" "}
      <strong>{value ? labelOf(field, value) : "correction withdrawn"}</strong>
    </p>
  );
}
