/** Shows only the buildings that are flagged for survey, or the retired ones, and lists them. */

import { useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t } from "../i18n";
import { titleOf } from "../map/verdicts";
import { Problem, Tabs } from "../shell/controls";
import { buildingId, selection, status, update } from "../state/route";
import { RETIREMENTS } from "./words";

const LISTED_AT_ONCE = 20;
const EMPTY = {
  flagged: t("None is flagged here. Flag a building from its panel, or when you review changes."),
  retired: t("None is retired here. Retire a building from its panel, or when you review changes."),
};

interface Props {
  layer: Layer;
  onPick(building: number): void;
}

export function RegisterFilter({ layer, onPick }: Props) {
  const { value: counts } = useAnswer([layer.id, layer.revision], (signal) =>
    call(api.GET("/api/layers/{id}/register/", { ...byId(layer.id), signal })),
  );
  const shown = status.value;
  if (shown === "standing" && !counts?.flagged && !counts?.retired) return null;
  return (
    <section aria-label={t("Register")}>
      <Tabs
        label={t("Show")}
        value={shown}
        options={[
          { value: "standing", label: t("Standing") },
          { value: "flagged", label: t("Flagged {count}", { count: count(counts?.flagged ?? 0) }) },
          { value: "retired", label: t("Retired {count}", { count: count(counts?.retired ?? 0) }) },
        ]}
        onChange={(status) => update({ status: status === "standing" ? null : status })}
      />
      {shown === "standing" ? (
        Boolean(counts?.flagged) && (
          <p class="muted">{t("A dashed outline marks a survey flag.")}</p>
        )
      ) : (
        <Listed key={`${layer.id} ${shown}`} layer={layer} onPick={onPick} empty={EMPTY[shown]} />
      )}
    </section>
  );
}

function Listed({ layer, onPick, empty }: Props & { empty: string }) {
  const [limit, setLimit] = useState(LISTED_AT_ONCE);
  const query = { ...selection.value, limit };
  const { value, error } = useAnswer([layer.revision, query], (signal) => {
    const params = { path: { id: layer.id }, query };
    return call(api.GET("/api/layers/{id}/buildings/", { params, signal }));
  });
  return (
    <>
      <ul class="register-list">
        {value?.results.map((building) => (
          <li key={building.id}>
            <button
              type="button"
              aria-current={String(building.id) === buildingId.value}
              onClick={() => onPick(building.id)}
            >
              {titleOf(building)}
              {building.retired && <small>{RETIREMENTS[building.retired]}</small>}
            </button>
          </li>
        ))}
      </ul>
      {value?.count === 0 && <p class="muted">{empty}</p>}
      {value?.next && value.results.length === limit && (
        <button type="button" class="link" onClick={() => setLimit(limit + LISTED_AT_ONCE)}>
          {t("List more")}
        </button>
      )}
      <Problem>{error?.message}</Problem>
    </>
  );
}
