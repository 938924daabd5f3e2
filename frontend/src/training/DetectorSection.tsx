import { GraduationCap } from "lucide-preact";
import { useState } from "preact/hooks";
import { rich, t } from "../i18n";
import { TaskSection } from "../models/TaskSection";
import type { Task, Version } from "../models/versions";
import { Button, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { imageries } from "../state/collections";
import { isActive } from "../state/jobs";
import { ImproveDialog } from "./dialogs";
import { mapOfPatches } from "./patches";
import { Result } from "./Result";
import { SetCard } from "./SetCard";
import { jobOf, type TrainingSet, useTrainings } from "./trainings";

export function DetectorSection({ task }: { task: Task }) {
  const { value: { sets, runs } = { sets: [], runs: [] }, error } = useTrainings();
  const runsOn = ({ id }: TrainingSet) => runs.filter((run) => run.training_set === id);
  const isCurrent = (set: TrainingSet) => set === sets[0] || runsOn(set).map(jobOf).some(isActive);
  const earlier = sets.filter((set) => !isCurrent(set));
  const card = (set: TrainingSet) => <SetCard key={set.id} set={set} runs={runsOn(set)} />;

  function testOf(version: Version) {
    const run = version.id === null ? undefined : runs.find((each) => each.version === version.id);
    const imagery =
      sets.find(({ id }) => id === run?.training_set)?.collection ?? imageries.value[0]?.id;
    return (run || version.report) && <Result version={version} run={run} imagery={imagery} />;
  }

  return (
    <TaskSection task={task} testOf={testOf}>
      <Offer />
      <Problem>{error?.message}</Problem>
      {sets.filter(isCurrent).map(card)}
      {earlier.length > 0 && (
        <details>
          <summary>{t("Earlier training sets ({count})", { count: earlier.length })}</summary>
          <div class="stack">{earlier.map(card)}</div>
        </details>
      )}
    </TaskSection>
  );
}

function Offer() {
  const [open, setOpen] = useState(false);
  const [imagery] = imageries.value;
  return (
    <div class="card layer for-editors">
      <div class="version-offer">
        <div>
          <strong>{t("Teach it your roofs")}</strong>
          <p>
            {t(
              "It learns from your orthophotos and the footprints that you already have, and is then tested on areas that it has not seen.",
            )}{" "}
            {imagery &&
              rich("With no footprints, {drawPatches}.", {
                drawPatches: <Link href={mapOfPatches(imagery.id)}>{t("draw a few patches")}</Link>,
              })}
          </p>
        </div>
        <Button class="primary" icon={GraduationCap} onClick={() => setOpen(true)}>
          {t("Improve for my city")}
        </Button>
      </div>
      {open && <ImproveDialog onClose={() => setOpen(false)} />}
    </div>
  );
}
