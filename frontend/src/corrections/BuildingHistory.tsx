import { api, type Building, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { moment } from "../format";
import { t, tn } from "../i18n";
import { Alteration } from "../register/Alteration";
import { Problem } from "../shell/controls";
import { author, labelOf, ORIGINS, subjectOf, TITLES } from "./describe";
import { Grounds } from "./Grounds";
import { UndoButton } from "./UndoButton";

export function BuildingHistory({ building, layer }: { building: Building; layer: Layer }) {
  const { value, error } = useAnswer([building.id, layer.revision], (signal) =>
    call(api.GET("/api/buildings/{id}/history/", { ...byId(building.id), signal })),
  );
  if (!value?.count && !error) return null;
  return (
    <section aria-label={t("History")}>
      <h3>{t("History")}</h3>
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
  const undoing = undone_by && { user: author(undone_by), time: moment(undone_by.time) };
  return (
    <li class={undone_by ? "undone" : ""}>
      <div>
        {isCorrection ? <Correction {...edit} /> : <Alteration {...edit} />}
        <Grounds {...change} />
        <small>
          {author(change)}, {moment(change.time)}
          {change.action === "edition" && `, ${t("in a newer edition")}`}
          {!change.building &&
            `, ${tn("with {count} other", "with {count} others", change.building_count - 1)}`}
          {undoing &&
            `. ${isCorrection ? t("Undone by {user}, {time}", undoing) : t("Reverted by {user}, {time}", undoing)}`}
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
      {t("{name} was {value}", { name: TITLES[field], value: labelOf(field, was) })}
      {source && ` (${ORIGINS[source]})`} →{" "}
      <strong>{value ? labelOf(field, value) : t("correction withdrawn")}</strong>
    </p>
  );
}
