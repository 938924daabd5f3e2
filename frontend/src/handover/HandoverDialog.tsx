import { useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t } from "../i18n";
import { Problem, Tabs, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { useFileChoices } from "../shell/useFileChoices";
import { downloadAfter } from "../state/jobs";

const PERIODS = [
  { value: "accepted", label: t("All accepted") },
  { value: "since", label: t("Since a date") },
];
const FORMAT_NOTES = {
  gpkg: t("Opens in QGIS already coloured by action."),
  shp: t("Zipped. The outlines before are a second Shapefile, and notes are cut at 254 letters."),
  csv: t("Opens in a spreadsheet. Outlines are WKT."),
};

export function HandoverDialog({ layer, onClose }: { layer: Layer; onClose(): void }) {
  const [period, setPeriod] = useState("accepted");
  const [day, setDay] = useState("");
  const [corrections, setCorrections] = useState(true);
  const [unreviewed, setUnreviewed] = useState(false);
  const [file, fileFields] = useFileChoices(layer, FORMAT_NOTES);

  // A time with no offset is the reader's own.
  const since = period === "since" ? new Date(`${day}T00:00`).toJSON() : undefined;
  const needsDay = since === null;
  const query = { since, corrections, unreviewed };
  const { value: counts, error } = useAnswer([layer.id, layer.revision, query], (signal) => {
    const params = { path: { id: layer.id }, query };
    return call(api.GET("/api/layers/{id}/handover/", { params, signal }));
  });
  const shown = needsDay || error ? undefined : counts;
  const isEmpty = shown && !Object.values(shown).some(Boolean);

  async function start() {
    const body = { ...query, ...file };
    downloadAfter(await call(api.POST("/api/layers/{id}/handover/", { ...byId(layer.id), body })));
  }

  return (
    <Dialog
      title={t("Hand over the changes to {name}", { name: layer.name })}
      onClose={onClose}
      action={{ label: t("Download"), run: start, disabled: isEmpty }}
    >
      <p>
        {t(
          "For whoever keeps the official register: a row for each change, with what to do, the building's id, and the outline before and after.",
        )}
      </p>
      <Tabs label={t("Changes")} value={period} options={PERIODS} onChange={setPeriod} />
      {period === "since" && (
        <Text
          type="date"
          label={t("First day")}
          hint={t(
            "Give the day of the last hand-over. What has been reverted since is listed too.",
          )}
          required
          value={day}
          onChange={setDay}
        />
      )}
      <fieldset class="options">
        <legend>{t("What the file holds")}</legend>
        <Part label={t("Accepted changes and survey flags")} size={shown?.changes} checked />
        {period === "since" && <Part label={t("Reverts")} size={shown?.reverts} checked />}
        <Part
          label={t("Corrections of use and shape")}
          size={shown?.corrections}
          checked={corrections}
          onChange={setCorrections}
        />
        <Part
          label={t("Cases not decided yet, marked as such")}
          size={shown?.unreviewed}
          checked={unreviewed}
          onChange={setUnreviewed}
        />
      </fieldset>
      <Problem>{error?.message}</Problem>
      {isEmpty && (
        <p class="caution" role="status">
          {since
            ? t("Nothing has changed since that day.")
            : t("There is nothing to hand over yet. Accept some cases under Review.")}
        </p>
      )}
      {fileFields}
    </Dialog>
  );
}

interface PartProps {
  label: string;
  size?: number;
  checked: boolean;
  onChange?(checked: boolean): void;
}

function Part({ label, size, checked, onChange }: PartProps) {
  return (
    <label>
      <input
        type="checkbox"
        checked={checked}
        disabled={!onChange}
        onChange={() => onChange?.(!checked)}
      />
      {label}
      <small>{checked && size !== undefined && count(size)}</small>
    </label>
  );
}
