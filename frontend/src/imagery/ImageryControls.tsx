import { Maximize, ScanSearch } from "lucide-preact";
import { t } from "../i18n";
import { boundsFrom, overlap } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { Button, Choice, IconButton, Slider } from "../shell/controls";
import { Link } from "../shell/Link";
import { currentImagery, dated, type Imagery, imageries, versus } from "../state/collections";
import { currentLayer } from "../state/layers";
import { addressWith, NONE, opacity, slide, update } from "../state/route";

const option = (imagery: Imagery) => ({ value: String(imagery.id), label: dated(imagery) });

export function ImageryControls({ canvas, onDetect }: { canvas?: Canvas; onDetect(): void }) {
  const imagery = currentImagery.value;
  const layer = currentLayer.value;

  function show(id: string) {
    update({ imagery: id });
    const bounds = currentImagery.value?.bounds;
    if (bounds && !canvas?.map.getBounds().intersects(boundsFrom(bounds))) canvas?.fit(bounds);
  }

  return (
    <section class="imagery" aria-label={t("Imagery")}>
      <div class="with-button">
        <Choice
          label={t("Imagery")}
          value={String(imagery?.id ?? NONE)}
          options={[
            ...(layer ? [{ value: NONE, label: t("None") }] : []),
            ...imageries.value.map(option),
          ]}
          onChange={show}
        />
        {imagery && (
          <IconButton
            label={t("Zoom to the imagery")}
            icon={Maximize}
            onClick={() => canvas?.fit(imagery.bounds)}
          />
        )}
      </div>
      {imagery && (
        <>
          <div class="pairs">
            <Slider
              label={t("Opacity")}
              percent={opacity.value}
              onChange={(opacity) => slide({ opacity })}
            />
            <Choice
              label={t("Swipe against")}
              value={String(versus.value === NONE ? NONE : (versus.value?.id ?? ""))}
              onChange={(versus) => update({ versus, swipe: null })}
              options={[
                { value: "", label: t("No swipe") },
                { value: NONE, label: t("The map") },
                ...imageries.value
                  .filter(({ id, bounds }) => id !== imagery.id && overlap(bounds, imagery.bounds))
                  .map(option),
              ]}
            />
          </div>
          <Button
            class={`for-editors ${layer ? "" : "primary"}`}
            icon={ScanSearch}
            onClick={onDetect}
          >
            {t("Detect buildings")}
          </Button>
          <Link class="for-editors" href={addressWith({ patches: "on", building: null })}>
            {t("Train from patches")}
          </Link>
        </>
      )}
    </section>
  );
}
