/** The places where a training set's footprints and roofs seem to disagree, for a person to judge. */

import { ChevronLeft, GraduationCap } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { count, squareMetres } from "../format";
import { t } from "../i18n";
import { Keys } from "../review/Keys";
import { Button, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { Pager } from "../shell/Pager";
import { mapAt, NONE } from "../state/route";
import { TrainDialog } from "./dialogs";
import { OutlineKey } from "./Examples";
import type { TrainingSet } from "./trainings";
import { PAGE_SUSPECTS, type Suspect, useSuspects } from "./useSuspects";

const KINDS = { bare: t("Footprint, but no roof?"), unlisted: t("Roof, but no footprint?") };
const ANSWERS = [
  { key: "B", label: t("Building"), isBuilding: true },
  { key: "N", label: t("No building"), isBuilding: false },
];
const BUILDING_ZOOM = 19;

export function SuspectsPage({ id }: { id: number }) {
  const { set, suspects, current, point, skip, decide, undo, error } = useSuspects(id);
  const [training, setTraining] = useState(false);
  return (
    <main class="suspects">
      <div class="page">
        <Link href="/models/" class="tick">
          <ChevronLeft size={16} aria-hidden />
          {t("Models")}
        </Link>
        <Problem>{error}</Problem>
        {set && (
          <>
            <header class="version-offer">
              <div>
                <h1>{t("Is there a building in the outline?")}</h1>
                <p>
                  {t(
                    "{name}: footprints and roofs seem to disagree here. Training leaves out what you have not checked. Your answers do not change the layer.",
                    { name: set.name },
                  )}
                </p>
              </div>
              <Button
                class={set.undecided ? "" : "primary"}
                icon={GraduationCap}
                onClick={() => setTraining(true)}
              >
                {t("Train again")}
              </Button>
            </header>
            <div class="version-offer">
              <p class="total" role="status">
                {t("{done} of {total} checked", {
                  done: count(set.suspects - set.undecided),
                  total: count(set.suspects),
                })}
              </p>
              <OutlineKey />
            </div>
            <ul>
              {suspects.map((suspect) => (
                <SuspectCard
                  key={suspect.id}
                  set={set}
                  suspect={suspect}
                  isCurrent={suspect === current}
                  onPoint={() => point(suspect)}
                  onDecide={(isBuilding) => decide(suspect, isBuilding)}
                />
              ))}
            </ul>
            <Pager label={t("Pages of suspects")} total={set.suspects} size={PAGE_SUSPECTS} />
            {training && <TrainDialog set={set} onClose={() => setTraining(false)} />}
          </>
        )}
      </div>
      <Keys
        subject={current?.id}
        rows={[
          [
            ...ANSWERS.map(({ key, label, isBuilding }) => ({
              key,
              label,
              run: () => current && decide(current, isBuilding, true),
            })),
            { key: "S", label: t("Skip"), run: skip },
            { key: "U", label: t("Undo"), run: () => undo?.(), anyTime: true, disabled: !undo },
          ],
        ]}
      />
    </main>
  );
}

interface CardProps {
  set: TrainingSet;
  suspect: Suspect;
  isCurrent: boolean;
  onPoint(): void;
  onDecide(isBuilding: boolean | null): void;
}

function SuspectCard({ set, suspect, isCurrent, onPoint, onDecide }: CardProps) {
  const { kind, area_m2, place, picture, is_building } = suspect;
  const card = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isCurrent) card.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  const at = place && [BUILDING_ZOOM, ...place.toReversed()].join();
  return (
    <li ref={card} class="card" aria-current={isCurrent} onFocusIn={onPoint}>
      <img src={picture} alt={KINDS[kind]} loading="lazy" />
      <strong>{KINDS[kind]}</strong>
      <p class="muted">
        {squareMetres(area_m2)}
        {at && set.collection && (
          <Link href={mapAt({ layer: set.layer ?? NONE, imagery: set.collection, at })}>
            {t("On the map")}
          </Link>
        )}
      </p>
      <div>
        {ANSWERS.map(({ label, isBuilding }) => (
          <Button
            key={label}
            class={is_building === isBuilding ? "primary" : ""}
            aria-pressed={is_building === isBuilding}
            onClick={() => onDecide(is_building === isBuilding ? null : isBuilding)}
          >
            {label}
          </Button>
        ))}
      </div>
    </li>
  );
}
