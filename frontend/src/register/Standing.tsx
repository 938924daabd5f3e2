/** Where a building stands in the register, and the ways to change that from its panel. */

import { ArchiveRestore, ArchiveX, Flag, FlagOff } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Building, Schemas } from "../api/client";
import { alterBuilding } from "../corrections/actions";
import { useAction } from "../corrections/useAction";
import { Button, Problem, Tabs, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { RETIREMENTS } from "./words";

type Step = Schemas["StepEnum"];

const REASONS = [
  { value: "demolished", label: "Demolished", hint: "It stood here, and is gone." },
  {
    value: "wrong_entry",
    label: "Wrong entry",
    hint: "It was never built, is no building, or is entered twice.",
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
        <strong>{retired ? RETIREMENTS[retired] : "Flagged for survey"}.</strong>{" "}
        {retired
          ? "It is left out of the map, the totals and downloads."
          : proposed_outline && "The dashed outline is what the imagery shows."}
      </p>
      <Button
        class="for-editors"
        icon={retired ? ArchiveRestore : FlagOff}
        disabled={busy}
        onClick={() => run(() => alterBuilding(building, retired ? "restore" : "clear"))}
      >
        {retired ? "Restore" : "Clear the flag"}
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
              Flag for survey
            </Button>
          )}
          <Button icon={ArchiveX} onClick={() => setStep("demolished")}>
            Retire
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
  const verb = step === "flag" ? "Flag" : "Retire";
  return (
    <Dialog
      title={`${verb} this building`}
      onClose={() => onStep(undefined)}
      action={{ label: verb, run: () => alterBuilding(building, step, note) }}
    >
      {step === "flag" ? (
        <p>Its outline stays as it is. The map marks it until someone clears the flag.</p>
      ) : (
        <>
          <Tabs
            label="Why"
            value={step}
            options={REASONS}
            onChange={(why) => onStep(why as Step)}
          />
          <p>{REASONS.find(({ value }) => value === step)?.hint}</p>
          <p class="muted">It keeps its id and its history, and can be restored.</p>
        </>
      )}
      <Text label="Note" hint="Optional. The history keeps it." value={note} onChange={setNote} />
    </Dialog>
  );
}
