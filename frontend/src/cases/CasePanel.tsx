/** The evidence of one case, and what has been decided about it. */

import { History, Printer, Undo2 } from "lucide-preact";
import type { Ref } from "preact";
import { api, byId, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { useAction } from "../corrections/useAction";
import { metres, moment, probability, squareMetres } from "../format";
import { t } from "../i18n";
import { Attributes } from "../map/verdicts";
import { Button, Facts, Field, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { layerWithId } from "../state/layers";
import { mapAt } from "../state/route";
import { undoBatch } from "./actions";
import { Sign } from "./Sign";
import {
  type CaseDetail,
  type Comparison,
  describeOffset,
  KINDS,
  outcomeOf,
  titleOf,
} from "./words";

type Decision = Schemas["Decision"];

const BUILDING_ZOOM = 19;
const MAX_NOTE_LENGTH = 2000;

interface Props {
  comparison: Comparison;
  shown: CaseDetail;
  isLinedUp: boolean;
  /** Given if it can be decided. */
  note?: { field: Ref<HTMLInputElement>; text: string; onChange(text: string): void };
  /** Given if the reviewer has edited the outline. */
  onDropOutline?(): void;
  onReopened(): void;
}

export function CasePanel(props: Props) {
  const { comparison, shown, isLinedUp, note, onDropOutline, onReopened } = props;
  const { change, decision, height_m, footprint_m2, proposed_m2, gained_m2, lost_m2 } = shown;
  const offset = describeOffset(shown);
  const earlier = shown.history.filter(({ id }) => id !== decision?.id);
  const isWhole = change === "new" || change === "demolished";
  const building = decision?.building ?? shown.building;
  const [lng, lat] = shown.point.coordinates ?? [];
  const place = {
    layer: comparison.register,
    imagery: comparison.collection,
    at: [BUILDING_ZOOM, lat, lng].join(),
  };
  return (
    <>
      <header class="case-title" aria-live="polite">
        <Sign kind={change} />
        <div>
          <h2>
            {KINDS[change].label}, {squareMetres(shown.size_m2)}
          </h2>
          <p>{titleOf(shown)}</p>
        </div>
      </header>
      <section>
        {decision && <Standing shown={shown} decision={decision} onReopened={onReopened} />}
        {shown.outdated && <p class="caution">{shown.outdated}</p>}
        <p>{shown.reason}</p>
        <Facts
          rows={[
            [t("Confidence"), shown.origin !== "drawn" && probability(shown.confidence)],
            [t("Area in the register"), footprint_m2 && squareMetres(footprint_m2)],
            [t("Proposed area"), proposed_m2 && squareMetres(proposed_m2)],
            [t("Gained"), !isWhole && gained_m2 > 0 && squareMetres(gained_m2)],
            [t("Lost"), !isWhole && lost_m2 > 0 && squareMetres(lost_m2)],
            [t("Height"), height_m != null && metres(height_m)],
            [t("Register id"), shown.address && shown.source_id],
            [t("Roofs here lie"), offset && t("{offset} of the register", { offset })],
          ]}
        />
        {offset && isLinedUp && (
          <p class="muted">{t("The imagery is moved by as much, to line up.")}</p>
        )}
      </section>
      {note && (
        <section>
          <Field label={t("Note")} hint={t("It is saved with your decision.")}>
            <input
              type="text"
              maxLength={MAX_NOTE_LENGTH}
              ref={note.field}
              value={note.text}
              onInput={(event) => note.onChange(event.currentTarget.value)}
              onKeyDown={({ key, currentTarget }) =>
                ["Enter", "Escape"].includes(key) && currentTarget.blur()
              }
            />
          </Field>
          {onDropOutline && (
            <div class="last-change">
              <p>{t("Your outline is saved with your decision.")}</p>
              <button type="button" class="link" onClick={onDropOutline}>
                {t("Discard it")}
              </button>
            </div>
          )}
        </section>
      )}
      {earlier.length > 0 && (
        <section aria-label={t("Earlier decisions")}>
          <h3>{t("Earlier decisions")}</h3>
          <ul class="history">
            {earlier.map((each) => (
              <li key={each.id} class={each.undone ? "undone" : ""}>
                <Told decision={each} />
              </li>
            ))}
          </ul>
        </section>
      )}
      {shown.building && <Entry id={shown.building} register={comparison.register} />}
      <section class="case-links">
        <a href={`/print/cases/${shown.id}/`} target="_blank" rel="noopener">
          <Printer size={16} aria-hidden />
          {t("Print for a site visit")}
        </a>
        {building && (
          <Link href={mapAt({ ...place, building })}>
            <History size={16} aria-hidden />
            {t("The building and its history")}
          </Link>
        )}
      </section>
    </>
  );
}

/** What the register records of the building. */
function Entry({ id, register }: { id: number; register: number }) {
  const layer = layerWithId(register);
  const { value: building } = useAnswer(id, (signal) =>
    call(api.GET("/api/buildings/{id}/", { ...byId(id), signal })),
  );
  return building && layer ? <Attributes building={building} layer={layer} /> : null;
}

function Told({ decision }: { decision: Decision }) {
  return (
    <div>
      <p>{outcomeOf(decision)}</p>
      <small>{[decision.user, moment(decision.time)].filter(Boolean).join(", ")}</small>
      {decision.note && <q>{decision.note}</q>}
    </div>
  );
}

function Standing(props: { shown: CaseDetail; decision: Decision; onReopened(): void }) {
  const { shown, decision, onReopened } = props;
  const { run, busy, error } = useAction();
  const reopen = () => run(() => undoBatch(decision.batch, decision.case).finally(onReopened));
  return (
    <section class={`last-change standing ${shown.state}`} aria-label={t("Decision")}>
      <Told decision={decision} />
      <Button class="undo for-editors" icon={Undo2} disabled={busy} onClick={reopen}>
        {t("Take back")}
      </Button>
      <Problem>{error}</Problem>
    </section>
  );
}
