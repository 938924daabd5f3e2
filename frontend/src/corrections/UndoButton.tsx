import { Undo2 } from "lucide-preact";
import { count } from "../format";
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
  const left = change.building_count - change.undone_count;
  const verb = change.action === "corrected" ? "Undo" : "Revert";
  if (!canUndo(change)) return null;
  return (
    <>
      <Button
        class="undo for-editors"
        icon={Undo2}
        disabled={busy}
        onClick={() => run(() => undo(change, building ? [building] : undefined).then(onUndone))}
      >
        {change.building_count > 1 && !building ? `${verb} for ${count(left)}` : verb}
      </Button>
      <Problem>{error}</Problem>
    </>
  );
}
