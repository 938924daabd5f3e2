/** All of a comparison at a glance, and the way into its queue. */

import type L from "leaflet";
import { PenTool } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { type Canvas, featureNear } from "../map/canvas";
import type { Footprint } from "../map/Outline";
import { Button, Problem } from "../shell/controls";
import { attempt } from "../state/notices";
import { addressWith, go, offset } from "../state/route";
import { CaseList, PAGE_CASES } from "./CaseList";
import { DecideAll } from "./DecideAll";
import { Editor } from "./Editor";
import { Filters } from "./Filters";
import { Headline, OffsetNote, Tally } from "./Findings";
import { HandOver } from "./Finished";
import { MARKS, overlayOf } from "./overlay";
import { RegisterMap } from "./RegisterMap";
import { filter, queueAddress, refresh, tally, useCases } from "./state";
import type { Ready } from "./words";

export function Overview({
  comparison,
  choices,
}: {
  comparison: Ready;
  choices: ComponentChildren;
}) {
  const [canvas, setCanvas] = useState<Canvas>();
  const [showsArrows, setShowsArrows] = useState(true);
  const [isDrawing, setDrawing] = useState(false);
  const cases = useCases(comparison, PAGE_CASES, offset.value);
  const offsets = useAnswer(comparison.id, (signal) =>
    call(api.GET("/api/comparisons/{id}/offsets/", { ...byId(comparison.id), signal })),
  );
  useEffect(() => canvas?.fit(comparison.findings.bounds), [canvas]);
  useOpening(isDrawing ? undefined : canvas);

  const addCase = (outline: Footprint) =>
    attempt(async () => {
      const request = { ...byId(comparison.id), body: { outline: { ...outline } } };
      const { id } = await call(api.POST("/api/comparisons/{id}/cases/", request));
      refresh();
      go(addressWith({ view: "queue", case: id, state: null }));
    });

  return (
    <main class="map-page review overview">
      <aside class="panel left" aria-label={t("Queue")}>
        {choices}
        <Filters comparison={comparison} />
        <DecideAll comparison={comparison} matching={cases.value?.count}>
          <Button icon={PenTool} disabled={isDrawing} onClick={() => setDrawing(true)}>
            {t("Draw a missed building")}
          </Button>
        </DecideAll>
      </aside>
      <div class="desk">
        <div class="stage">
          <RegisterMap
            comparison={comparison}
            overlay={overlayOf(comparison, filter.value, showsArrows ? offsets.value : [])}
            onReady={setCanvas}
          />
          <Problem>{(cases.error ?? offsets.error)?.message}</Problem>
        </div>
        {canvas && isDrawing && (
          <Editor
            canvas={canvas}
            neighbours={[]}
            onDone={addCase}
            onCancel={() => setDrawing(false)}
          />
        )}
      </div>
      <aside class="panel right" aria-label={t("Findings")}>
        <Headline comparison={comparison} matching={cases.value?.count} />
        <Tally comparison={comparison} />
        <HandOver comparison={comparison} isNext={tally(comparison, { state: "open" }) === 0} />
        <OffsetNote
          findings={comparison.findings}
          showsArrows={showsArrows}
          onChange={setShowsArrows}
        />
        {cases.value && <CaseList {...cases.value} />}
      </aside>
    </main>
  );
}

/** A click on a case's mark opens it. */
function useOpening(canvas?: Canvas): void {
  useEffect(() => {
    if (!canvas) return;
    const { style } = canvas.map.getContainer();
    const caseAt = (place: L.LatLng) => Number(featureNear(canvas, place, [MARKS])?.id);
    const handlers: L.LeafletEventHandlerFnMap = {
      click: ({ latlng }) => caseAt(latlng) && go(queueAddress({ id: caseAt(latlng) })),
      mousemove: ({ latlng, originalEvent }) => {
        if (!originalEvent.buttons) style.cursor = caseAt(latlng) ? "pointer" : "";
      },
    };
    canvas.map.on(handlers);
    return () => {
      canvas.map.off(handlers);
      style.cursor = "";
    };
  }, [canvas]);
}
