import { useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { percentage } from "../format";
import { HandoverDialog } from "../handover/HandoverDialog";
import { t, tn } from "../i18n";
import { Dialog } from "../shell/Dialog";
import { useFileChoices } from "../shell/useFileChoices";
import { downloadAfter } from "../state/jobs";
import { minConfidence } from "../state/layers";
import { area, classFilter, isFiltered, type Selection, selection } from "../state/route";
import { useSummary } from "./Legend";

const FORMAT_NOTES = {
  gpkg: t("Opens in QGIS already coloured by use."),
  shp: t("Zipped. It cuts column names to 10 letters, and texts to 254."),
  csv: t("Opens in a spreadsheet. Outlines are WKT."),
};

interface Props {
  layer: Layer;
  /** One more choice of buildings, with its label. */
  offer?: [string, Selection];
  onClose(): void;
}

export function DownloadDialog({ layer, offer, onClose }: Props) {
  const scopes: [string, Selection][] = [[t("The whole layer"), {}]];
  if (isFiltered.value) scopes.push([t("The current filter"), classFilter.value]);
  if (area.value) scopes.push([t("The drawn area"), { area: area.value }]);
  if (area.value && isFiltered.value)
    scopes.push([t("The filter, in the drawn area"), selection.value]);
  if (offer) scopes.push(offer);

  const [scope, setScope] = useState(scopes.length - 1);
  const [file, fileFields] = useFileChoices(layer, FORMAT_NOTES);
  const [wantsChanges, setWantsChanges] = useState(false);
  if (wantsChanges) return <HandoverDialog layer={layer} onClose={onClose} />;

  async function start() {
    const body = { ...scopes[scope]?.[1], min_confidence: minConfidence.value, ...file };
    downloadAfter(await call(api.POST("/api/layers/{id}/export/", { ...byId(layer.id), body })));
  }

  return (
    <Dialog
      title={t("Download {name}", { name: layer.name })}
      onClose={onClose}
      action={{ label: t("Download"), run: start }}
    >
      <fieldset class="options">
        <legend>{t("Buildings")}</legend>
        {scopes.map(([label, query], index) => (
          <label key={label}>
            <input
              type="radio"
              name="scope"
              checked={index === scope}
              onChange={() => setScope(index)}
            />
            {label}
            <Total layer={layer} query={query} />
          </label>
        ))}
        <button type="button" class="link" onClick={() => setWantsChanges(true)}>
          {t("Only the changes…")}
        </button>
        {minConfidence.value !== undefined && (
          <p class="muted">
            {t("Detections with a confidence of {share} or more, as the slider is set.", {
              share: percentage(minConfidence.value),
            })}
          </p>
        )}
      </fieldset>
      {layer.detection?.complete === false && (
        <p class="caution">{t("Detection has not finished, so buildings will be missing.")}</p>
      )}
      {fileFields}
      {layer.credits && (
        <p class="muted">{t("The file credits {credits}.", { credits: layer.credits })}</p>
      )}
    </Dialog>
  );
}

function Total({ layer, query }: { layer: Layer; query: Selection }) {
  const { value } = useSummary(layer, query);
  return <small>{value && tn("{count} building", "{count} buildings", value.total)}</small>;
}
