import { day } from "../format";
import type { Change } from "./actions";

/** A change's note, and the imagery and model that it rests on. */
export function Grounds({ note, imagery_date, model_version }: Change) {
  const grounds = [
    imagery_date && `Imagery of ${day(imagery_date)}`,
    model_version && `Model ${model_version}`,
  ].filter(Boolean);
  return (
    <>
      {note && <q>{note}</q>}
      {grounds.length > 0 && <small>{grounds.join(" · ")}</small>}
    </>
  );
}
