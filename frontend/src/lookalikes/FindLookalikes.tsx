import { PenLine, ScanSearch } from "lucide-preact";
import type { Building, Layer } from "../api/client";
import { Button } from "../shell/controls";
import { drawing } from "../state/drawing";
import { seekLike } from "./question";

export function FindLookalikes({ building }: { building: Building; layer: Layer }) {
  return (
    <section>
      <Button icon={ScanSearch} onClick={() => seekLike(building.id)}>
        Find similar footprints
      </Button>
    </section>
  );
}

export function DrawLookalike({ label }: { label: string }) {
  const draw = () => {
    drawing.value = "outline";
  };
  return (
    <Button icon={PenLine} disabled={drawing.value === "outline"} onClick={draw}>
      {label}
    </Button>
  );
}
