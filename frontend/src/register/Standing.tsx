/** Where a building stands in the register, and the ways to change that from its panel. */

import { ArchiveRestore, ArchiveX, Flag, FlagOff } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Building, Schemas } from "../api/client";
import { alterBuilding } from "../corrections/actions";
import { useAction } from "../corrections/useAction";
import { t } from "../i18n";
import { Button, Problem, Tabs, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { RETIREMENTS } from "./words";

type Step = Schemas["StepEnum"];

const REASONS = [
  { value: "demolished", label: t("Demolished"), hint: t("It stood here, and is gone.") },
  {
    value: "wrong_entry",
    label: t("Wrong entry"),
    hint: t("It was never built, is no building, or is entered twice."),
  },
];

/** Nothing, unless the building is retired or flagged. */
export function StandingNotice({ building }: { building: Building }) {
  const { run, busy, error } = useAction();
  const { retired, flagged, proposed_outline } = building;
  if (!retired && !flagged) return null;
  return (
    <div class="caution standing">
      <p>
        <strong>{retired ? RETIREMENTS[retired] : t("Flagged for survey")}.</strong>{" "}
        {retired
          ? t("It is left out of the map, the totals and downloads.")
          : proposed_outline && t("The dashed outline is what the imagery shows.")}
      </p>
      <Button
        class="for-editors"
        icon={retired ? ArchiveRestore : FlagOff}
        disabled={busy}
        onClick={() => run(() => alterBuilding(building, retired ? "restore" : "clear"))}
      >
        {retired ? t("Restore") : t("Clear the flag")}
      </Button>
      <Problem>{error}</Problem>
    </div>
  );
}

export function StandingButtons({ building }: { building: Building }) {
  const [step, setStep] = useState<Step>();
  return (
    <>
      {!building.retired && (
        <div class="buttons for-editors">
          {!building.flagged && (
            <Button icon={Flag} onClick={() => setStep("flag")}>
              {t("Flag for survey")}
            </Button>
          )}
          <Button icon={ArchiveX} onClick={() => setStep("demolished")}>
            {t("Retire")}
          </Button>
        </div>
      )}
      {step && <StepDialog building={building} step={step} onStep={setStep} />}
    </>
  );
}

function StepDialog(props: { building: Building; step: Step; onStep(step?: Step): void }) {
  const { building, step, onStep } = props;
  const [note, setNote] = useState("");
  const verb = step === "flag" ? t("Flag") : t("Retire");
  return (
    <Dialog
      title={step === "flag" ? t("Flag this building") : t("Retire this building")}
      onClose={() => onStep(undefined)}
      action={{ label: verb, run: () => alterBuilding(building, step, note) }}
    >
      {step === "flag" ? (
        <p>{t("Its outline stays as it is. The map marks it until someone clears the flag.")}</p>
      ) : (
        <>
          <Tabs
            label={t("Why")}
            value={step}
            options={REASONS}
            onChange={(why) => onStep(why as Step)}
          />
          <p>{REASONS.find(({ value }) => value === step)?.hint}</p>
          <p class="muted">{t("It keeps its id and its history, and can be restored.")}</p>
        </>
      )}
      <Text
        label={t("Note")}
        hint={t("Optional. The history keeps it.")}
        value={note}
        onChange={setNote}
      />
    </Dialog>
  );
}
