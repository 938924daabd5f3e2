import { useState } from "preact/hooks";
import { api, call, type Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count, moment } from "../format";
import { t } from "../i18n";
import { Button, Problem } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { mapAt } from "../state/route";
import type { Change } from "./actions";
import { author, describe, formerClasses } from "./describe";
import { Grounds } from "./Grounds";
import { UndoButton } from "./UndoButton";

const PAGE_LENGTH = 50;

export function HistoryDialog({ layer, onClose }: { layer: Layer; onClose(): void }) {
  const [offset, setOffset] = useState(0);
  const { value, error } = useAnswer([layer.id, layer.revision, offset], (signal) => {
    const params = { path: { id: layer.id }, query: { limit: PAGE_LENGTH, offset } };
    return call(api.GET("/api/layers/{id}/history/", { params, signal }));
  });
  return (
    <Dialog title={t("History of {name}", { name: layer.name })} onClose={onClose}>
      <ul class="history">
        {value?.results.map((change) => (
          <Entry key={change.id} layer={layer} change={change} />
        ))}
      </ul>
      {value && value.count > PAGE_LENGTH && (
        <div class="buttons">
          <Button disabled={!value.previous} onClick={() => setOffset(offset - PAGE_LENGTH)}>
            {t("Newer")}
          </Button>
          <Button disabled={!value.next} onClick={() => setOffset(offset + PAGE_LENGTH)}>
            {t("Older")}
          </Button>
        </div>
      )}
      <Problem>{error?.message}</Problem>
    </Dialog>
  );
}

function Entry({ layer, change }: { layer: Layer; change: Change }) {
  const { action, building_count, undone_count } = change;
  const kept = building_count - undone_count;
  return (
    <li class={undone_count && kept <= 0 ? "undone" : ""}>
      <div>
        <p>{describe(change)}</p>
        {action === "corrected" && (
          <small>{t("Before: {classes}", { classes: formerClasses(change) })}</small>
        )}
        <Grounds {...change} />
        {undone_count > 0 && kept > 0 && (
          <small>
            {t("Undone for {undone}, and stands for {kept}", {
              undone: count(undone_count),
              kept: count(kept),
            })}
          </small>
        )}
        <small>
          {author(change)}, {moment(change.time)}
          {change.building && (
            <>
              {" · "}
              <a href={mapAt({ layer: layer.id, building: change.building })}>
                {change.building_name}
              </a>
            </>
          )}
        </small>
      </div>
      <UndoButton change={change} />
    </li>
  );
}
