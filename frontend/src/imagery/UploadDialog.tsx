import { useState } from "preact/hooks";
import { type Delivery, isClosedFormat, isImage, isZip, offerFootprints } from "../data/files";
import { bytes } from "../format";
import { rich, t, tn } from "../i18n";
import { Facts, Problem } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { attempt } from "../state/notices";
import { go, page } from "../state/route";
import { begin, type Details } from "../state/transfers";
import { DetailFields } from "./fields";
import { suggestedDate, suggestedName } from "./suggestions";

export function UploadDialog({ delivery, onClose }: { delivery: Delivery; onClose(): void }) {
  const { imagery, footprints } = delivery;
  const files = imagery.map(({ file }) => file);
  const sheets = imagery.filter(({ path }) => isImage(path) || isZip(path));
  const [details, setDetails] = useState<Details>(() => ({
    name: suggestedName(sheets),
    date: suggestedDate(sheets) || null,
  }));
  const obstacle = obstacleAmong(files);

  async function run() {
    begin(files, details);
    if (page.value !== "/data/") go("/data/");
  }
  function importFootprints() {
    onClose();
    void attempt(() => offerFootprints(footprints));
  }

  return (
    <Dialog
      title={t("Add imagery")}
      onClose={onClose}
      action={{ label: t("Upload"), run, disabled: Boolean(obstacle) }}
    >
      <Facts
        rows={[
          [t("Files"), files.length === 1 ? files[0]?.name : contents(files)],
          [t("Size"), bytes(files.reduce((sum, { size }) => sum + size, 0))],
        ]}
      />
      <Problem>{obstacle}</Problem>
      <DetailFields
        value={details}
        onChange={setDetails}
        dateHint={t("If it is left empty, Eaves looks for one in the files.")}
      />
      {footprints.length > 0 && (
        <p class="muted">
          {rich(
            "There may be footprints among these files too. They are left out, unless you {importThem}.",
            {
              importThem: (
                <button type="button" class="link" onClick={importFootprints}>
                  {t("import the footprints instead")}
                </button>
              ),
            },
          )}
        </p>
      )}
    </Dialog>
  );
}

function contents(files: File[]): string {
  const [sheets = 0, zips = 0] = [isImage, isZip].map(
    (test) => files.filter(({ name }) => test(name)).length,
  );
  const sidecars = files.length - sheets - zips;
  return [
    sheets && tn("{count} sheet", "{count} sheets", sheets),
    zips && tn("{count} zip file", "{count} zip files", zips),
    sidecars && tn("{count} sidecar file", "{count} sidecar files", sidecars),
  ]
    .filter(Boolean)
    .join(", ");
}

/** What the server would refuse, said before hours of uploading. */
function obstacleAmong(files: File[]): string | undefined {
  const empty = files.find(({ size }) => size === 0);
  if (empty) return t("{name} is empty. Copy it again, or leave it out.", { name: empty.name });
  const names = files.map(({ name }) => name);
  const closed = names.find(isClosedFormat);
  if (closed)
    return t(
      "{name} is in a closed format. Convert it to GeoTIFF first: in QGIS, Raster > Conversion > Translate.",
      { name: closed },
    );
  const twin = names.sort().find((name, index) => name === names[index + 1]);
  return (
    twin &&
    t(
      "Two of the files are called {name}. If they are of different flights, add one folder at a time. Otherwise rename one.",
      { name: twin },
    )
  );
}
