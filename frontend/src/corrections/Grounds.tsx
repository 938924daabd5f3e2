import { day } from "../format";
import { t } from "../i18n";
import type { Change } from "./actions";

/** A change's note, and the imagery and model that it rests on. */
export function Grounds({ note, imagery_date, model_version }: Change) {
  const grounds = [
    imagery_date && t("Imagery of {date}", { date: day(imagery_date) }),
    model_version && t("Model {version}", { version: model_version }),
  ].filter(Boolean);
  return (
    <>
      {note && <q>{note}</q>}
      {grounds.length > 0 && <small>{grounds.join(" · ")}</small>}
    </>
  );
}
