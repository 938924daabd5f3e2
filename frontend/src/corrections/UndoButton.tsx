import { Undo2 } from "lucide-preact";
import { count } from "../format";
import { Button, Problem } from "../shell/controls";
import { type Change, canUndo, undo } from "./actions";
import { useAction } from "./useAction";

export function UndoButton({ change, onUndone }: { change: Change; onUndone?(by: Change): void }) {
  const { run, busy, error } = useAction();
  const left = change.building_count - change.undone_count;
  if (!canUndo(change)) return null;
  return (
    <>
      <Button
        class="undo"
        icon={Undo2}
        disabled={busy}
        onClick={() => run(() => undo(change).then(onUndone))}
      >
        {change.building_count > 1 ? `Undo for ${count(left)}` : "Undo"}
      </Button>
      <Problem>{error}</Problem>
    </>
  );
}
