/** What a trained model takes for buildings: laid over the present view, or as a file. */

import L from "leaflet";
import { Download, Eye } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { api, byId, call, type Schemas } from "../api/client";
import { pause, useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { viewedArea } from "../map/area";
import { boundsFrom } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { keyOf, nameOf, type VersionId } from "../models/versions";
import { Button, Problem, Progress, Slider } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Link } from "../shell/Link";
import type { Imagery } from "../state/collections";
import { downloadAfter } from "../state/jobs";

type Mask = Schemas["NewMaskRequest"];

const POLL_MS = 500;
const OVERLAY = { pane: "drawing", alt: t("Preview of the buildings") };

interface Props {
  version: VersionId;
  detector: string;
  imagery: Imagery;
  canvas: Canvas;
}

export function MaskPreview({ version, detector, imagery, canvas: { map } }: Props) {
  const mask = { collection: imagery.id, detector };
  const [times, setTimes] = useState(0);
  const [percent, setPercent] = useState(100);
  const [downloading, setDownloading] = useState(false);
  const { value, error, loading } = useAnswer([mask, times], (signal) =>
    preview({ ...mask, area: viewedArea(map) }, signal),
  );

  const overlay = useMemo(
    () =>
      value?.picture && value.bounds
        ? L.imageOverlay(value.picture, boundsFrom(value.bounds), OVERLAY)
        : undefined,
    [value],
  );
  useEffect(() => {
    overlay?.addTo(map);
    return () => overlay?.remove();
  }, [overlay]);
  useEffect(() => void overlay?.setOpacity(percent / 100), [overlay, percent]);

  return (
    <>
      <section>
        <Button icon={Eye} disabled={loading} onClick={() => setTimes(times + 1)}>
          {t("Preview this view")}
        </Button>
        {loading && <Progress label={t("Finding the buildings in view")} />}
        <Problem>{error?.message}</Problem>
        {value && (
          <>
            <Slider
              label={t("Opacity")}
              percent={percent}
              onChange={(to) => setPercent(Number(to))}
            />
            <p class="muted">{t("Orange is what it takes for buildings.")}</p>
          </>
        )}
        <Link href={`/models/?version=${keyOf(version)}`}>
          {t("See the scores of {version}", { version: nameOf(version) })}
        </Link>
      </section>
      <section class="actions">
        <Button icon={Download} onClick={() => setDownloading(true)}>
          {t("Download the mask")}
        </Button>
      </section>
      {downloading && (
        <MaskDialog mask={mask} view={viewedArea(map)} onClose={() => setDownloading(false)} />
      )}
    </>
  );
}

async function preview(body: Mask & { area: string }, signal: AbortSignal) {
  let made = await call(api.POST("/api/mask-previews/", { body, signal }));
  while (made.state === "queued" || made.state === "running") {
    await pause(POLL_MS);
    made = await call(api.GET("/api/mask-previews/{id}/", { ...byId(made.id), signal }));
  }
  if (made.state !== "succeeded") throw new Error(made.error || t("The preview was cancelled."));
  return made;
}

function MaskDialog({ mask, view, onClose }: { mask: Mask; view: string; onClose(): void }) {
  const [area, setArea] = useState("");
  const run = async () =>
    downloadAfter(await call(api.POST("/api/masks/", { body: { ...mask, area } })));
  return (
    <Dialog title={t("Download the mask")} onClose={onClose} action={{ label: t("Download"), run }}>
      <fieldset class="options">
        <legend>{t("Where")}</legend>
        <label>
          <input type="radio" name="where" checked={!area} onChange={() => setArea("")} />
          {t("The whole collection")}
        </label>
        <label>
          <input type="radio" name="where" checked={Boolean(area)} onChange={() => setArea(view)} />
          {t("This view")}
        </label>
      </fieldset>
      <p class="muted">{t("A GeoTIFF of the buildings, ready for QGIS.")}</p>
    </Dialog>
  );
}
