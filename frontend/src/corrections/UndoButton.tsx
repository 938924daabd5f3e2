import { Undo2 } from "lucide-preact";
import { count } from "../format";
import { t } from "../i18n";
import { Button, Problem } from "../shell/controls";
import { type Change, canUndo, undo } from "./actions";
import { useAction } from "./useAction";

interface Props {
  change: Change;
  /** Undo it for this building alone. */
  building?: number;
  onUndone?(by: Change): void;
}

export function UndoButton({ change, building, onUndone }: Props) {
  const { run, busy, error } = useAction();
  const left = { count: count(change.building_count - change.undone_count) };
  const [forOne, forMany] =
    change.action === "corrected"
      ? [t("Undo"), t("Undo for {count}", left)]
      : [t("Revert"), t("Revert for {count}", left)];
  if (!canUndo(change)) return null;
  return (
    <>
      <Button
        class="undo for-editors"
        icon={Undo2}
        disabled={busy}
        onClick={() => run(() => undo(change, building ? [building] : undefined).then(onUndone))}
      >
        {change.building_count > 1 && !building ? forMany : forOne}
      </Button>
      <Problem>{error}</Problem>
    </>
  );
}
