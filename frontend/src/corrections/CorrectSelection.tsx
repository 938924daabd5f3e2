import { History, PencilLine, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { t, tn } from "../i18n";
import { Button } from "../shell/controls";
import { minConfidence } from "../state/layers";
import { area, isFiltered, type Selection, selection, status, update } from "../state/route";
import type { Change } from "./actions";
import { CorrectDialog } from "./CorrectDialog";
import { describe } from "./describe";
import { HistoryDialog } from "./HistoryDialog";
import { picked } from "./picked";
import { UndoButton } from "./UndoButton";

export function CorrectSelection({ layer }: { layer: Layer }) {
  const [showsHistory, setShowsHistory] = useState(false);
  const ids = picked.value;
  const chosen = ids.length > 0 ? { id: ids } : selection.value;
  const isNarrowed = ids.length > 0 || isFiltered.value || Boolean(area.value);
  const hasChosen = isNarrowed && status.value !== "retired";
  return (
    <section class="corrections" aria-label={t("Corrections")}>
      <div class="heading">
        <h3>{t("Corrections")}</h3>
        <button type="button" class="link" onClick={() => setShowsHistory(true)}>
          <History size={14} aria-hidden />
          {t("History")}
        </button>
      </div>
      {ids.length > 0 && (
        <button type="button" class="chip" onClick={() => update({ picked: null })}>
          {tn("{count} building picked", "{count} buildings picked", ids.length)}
          <X size={14} aria-label={t("Clear them")} />
        </button>
      )}
      <CorrectButton key={layer.id} layer={layer} selection={hasChosen ? chosen : undefined} />
      {!isNarrowed && (
        <p class="muted for-editors">
          {t("Click a building. For several, Shift-click, filter or draw an area.")}
        </p>
      )}
      {showsHistory && <HistoryDialog layer={layer} onClose={() => setShowsHistory(false)} />}
    </section>
  );
}

/** Opens the dialog for a selection, and then says what was done, with a way to undo it. */
export function CorrectButton(props: { layer: Layer; selection?: Selection; label?: string }) {
  const { layer, selection, label = t("Correct the selection") } = props;
  const [isOpen, setIsOpen] = useState(false);
  const [last, setLast] = useState<Change>();
  const [kept, setKept] = useState(0);
  function show(change: Change) {
    setKept(change.action === "undone" && last ? last.building_count - change.building_count : 0);
    setLast(change);
  }
  return (
    <>
      {selection && (
        <Button class="for-editors" icon={PencilLine} onClick={() => setIsOpen(true)}>
          {label}
        </Button>
      )}
      {last && (
        <div class="last-change" aria-live="polite">
          <p>
            {describe(last)}.
            {kept > 0 &&
              ` ${tn("Left {count} building changed since.", "Left {count} buildings changed since.", kept)}`}
          </p>
          <UndoButton key={last.id} change={last} onUndone={show} />
        </div>
      )}
      {isOpen && selection && (
        <CorrectDialog
          layer={layer}
          selection={{ ...selection, min_confidence: minConfidence.value }}
          onDone={show}
          onClose={() => setIsOpen(false)}
        />
      )}
    </>
  );
}
