import { ChevronsLeftRight } from "lucide-preact";
import { useRef } from "preact/hooks";
import { t } from "../i18n";
import { slide, swipe } from "../state/route";

/** The line where one picture ends and the other begins. It is dragged, or moved by the arrows. */
export function Swipe({ left, right }: { left: string; right: string }) {
  const frame = useRef<HTMLDivElement>(null);

  function drag(event: PointerEvent) {
    const line = event.currentTarget as HTMLElement;
    if (event.type === "pointerdown") line.setPointerCapture(event.pointerId);
    if (!line.hasPointerCapture(event.pointerId)) return;
    const { x, width } = (frame.current as HTMLElement).getBoundingClientRect();
    const percent = Math.min(100, Math.max(0, (100 * (event.clientX - x)) / width));
    slide({ swipe: percent.toFixed(1) });
  }

  return (
    <div class="swipe" ref={frame} style={{ "--at": `${swipe.value}%` }}>
      <div class="swipe-line" onPointerDown={drag} onPointerMove={drag}>
        <span class="swipe-grip">
          <ChevronsLeftRight size={18} aria-hidden />
          <input
            type="range"
            class="unseen"
            aria-label={t("Swipe position")}
            step={2}
            value={swipe.value}
            onInput={(event) => slide({ swipe: event.currentTarget.value })}
          />
        </span>
      </div>
      <span class="swipe-label left">{left}</span>
      <span class="swipe-label right">{right}</span>
    </div>
  );
}
