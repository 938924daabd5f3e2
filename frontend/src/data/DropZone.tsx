import { Upload } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { config } from "../config";
import { t } from "../i18n";
import { FolderDialog } from "../imagery/collectionDialogs";
import { FORMATS } from "../library/offers";
import { type Chosen, picked } from "./chosen";
import { offer } from "./files";

export function DropZone() {
  const [registering, setRegistering] = useState(false);
  if (!config.user.canEdit)
    return (
      <p class="empty">{t("Loading data takes an editor. You can look, search and download.")}</p>
    );
  return (
    <div class="drop-zone">
      <Upload size={24} aria-hidden />
      <strong>{t("Drop files or a folder here")}</strong>
      <dl>
        <dt>{t("Footprints")}</dt>
        <dd>
          {t(
            "An OpenStreetMap extract (.osm.pbf), GeoPackage, Shapefile, File Geodatabase, GeoJSON, GML, KML, KMZ, DXF, FlatGeobuf, GeoParquet or CSV",
          )}
        </dd>
        <dt>{t("Surroundings")}</dt>
        <dd>
          {t("Your own POIs, roads or land use, in those formats or as a CSV with coordinates")}
        </dd>
        <dt>{t("Orthophotos")}</dt>
        <dd>
          {t("GeoTIFF, JPEG 2000, or JPEG and PNG with world files: one sheet, hundreds, or a zip")}
        </dd>
        <dt>{t("3D models")}</dt>
        <dd>{t("{formats}: one, or a zip of many", { formats: FORMATS })}</dd>
      </dl>
      <div class="buttons">
        <FilePicker class="button primary">{t("Choose files")}</FilePicker>
        <FilePicker class="button" folder>
          {t("Choose a folder")}
        </FilePicker>
        {config.user.isAdministrator && (
          <button type="button" class="button" onClick={() => setRegistering(true)}>
            {t("Use a server folder")}
          </button>
        )}
      </div>
      {registering && <FolderDialog onClose={() => setRegistering(false)} />}
    </div>
  );
}

export function FilePicker(props: {
  class?: string;
  folder?: boolean;
  /** To take one file only: the suffixes that it may have. */
  single?: string[];
  onPick?(chosen: Chosen[]): void;
  children: ComponentChildren;
}) {
  return (
    <label class={`file-picker ${props.class ?? ""}`}>
      {props.children}
      <input
        type="file"
        class="unseen"
        multiple={!props.single}
        accept={props.single?.join()}
        {...{ webkitdirectory: props.folder }}
        onChange={({ currentTarget }) => {
          (props.onPick ?? offer)(picked(currentTarget.files));
          currentTarget.value = "";
        }}
      />
    </label>
  );
}
