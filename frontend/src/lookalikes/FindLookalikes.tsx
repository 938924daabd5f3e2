import { PenLine, ScanSearch, X } from "lucide-preact";
import type { Building } from "../api/client";
import { t } from "../i18n";
import { Button } from "../shell/controls";
import { drawing } from "../state/drawing";
import { seekLike } from "./question";

export function FindLookalikes({ building }: { building: Building }) {
  return (
    <Button icon={ScanSearch} onClick={() => seekLike(building.id)}>
      {t("Find similar footprints")}
    </Button>
  );
}

export function DrawLookalike({ label }: { label: string }) {
  const isDrawing = drawing.value === "outline";
  const toggle = () => {
    drawing.value = isDrawing ? null : "outline";
  };
  return (
    <Button icon={isDrawing ? X : PenLine} onClick={toggle}>
      {isDrawing ? t("Stop drawing") : label}
    </Button>
  );
}
