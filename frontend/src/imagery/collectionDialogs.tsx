/** Registering, editing and deleting a collection, a dialog each. */

import { useState } from "preact/hooks";
import { api, byId, type Collection, call } from "../api/client";
import { t } from "../i18n";
import { Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { editCollection, loadCollections } from "../state/collections";
import { track } from "../state/jobs";
import { loadLayers } from "../state/layers";
import { go, page } from "../state/route";
import type { Details } from "../state/transfers";
import { BandFields, CrsField, DetailFields } from "./fields";

export interface Props {
  collection: Collection;
  onClose(): void;
}

const CRS_HINT = t("It applies to every sheet. Leave it empty if the files state the right one.");

export function FolderDialog({ onClose }: Pick<Props, "onClose">) {
  const [folder, setFolder] = useState("");
  const [edits, setEdits] = useState<Details>({});
  const details = { name: folder.split("/").findLast(Boolean), ...edits };

  async function run() {
    track(await call(api.POST("/api/collections/", { body: { ...details, folder } })));
    await loadCollections();
    if (page.value !== "/data/") go("/data/");
  }

  return (
    <Dialog title={t("Use a server folder")} onClose={onClose} action={{ label: t("Add"), run }}>
      <Text
        label={t("Folder on the server")}
        hint={t("Eaves reads its sheets where they lie. It copies none of them, and changes none.")}
        placeholder="/srv/orthophotos/2024"
        required
        value={folder}
        onChange={setFolder}
      />
      <DetailFields value={details} onChange={setEdits} />
      <CrsField
        hint={CRS_HINT}
        value={edits.crs ?? ""}
        onChange={(crs) => setEdits({ ...edits, crs })}
      />
    </Dialog>
  );
}

export function EditDialog({ collection, onClose }: Props) {
  const { name, date, attribution, crs, band_roles } = collection;
  const [details, setDetails] = useState<Details>({ name, date, attribution, crs });
  const run = () => editCollection(collection, details);
  return (
    <Dialog title={t("Edit {name}", { name })} onClose={onClose} action={{ label: t("Save"), run }}>
      <DetailFields value={details} onChange={setDetails} />
      <details>
        <summary>{t("Wrong colours or place?")}</summary>
        <div class="stack">
          <BandFields
            value={details.bands?.split(",") ?? band_roles}
            onChange={(roles) => setDetails({ ...details, bands: roles.join() })}
          />
          <CrsField
            hint={CRS_HINT}
            value={details.crs ?? ""}
            onChange={(crs) => setDetails({ ...details, crs })}
          />
          <p class="muted">
            {t(
              "A change here reads the sheets again. Buildings already detected stay as they are.",
            )}
          </p>
        </div>
      </details>
    </Dialog>
  );
}

export function DeleteDialog({ collection, onClose }: Props) {
  async function run() {
    await call(api.DELETE("/api/collections/{id}/", byId(collection.id)));
    await Promise.all([loadCollections(), loadLayers()]);
  }
  return (
    <Dialog
      title={t("Delete {name}?", { name: collection.name })}
      onClose={onClose}
      action={{ label: t("Delete"), run }}
    >
      <p>
        {t("It will leave the map for everyone.")}{" "}
        {collection.folder
          ? t("Buildings that were detected in it stay, and so do the files in {folder}.", {
              folder: collection.folder,
            })
          : t("Buildings that were detected in it stay.")}{" "}
        {t("For 30 days, you can restore it at the foot of this page.")}
      </p>
    </Dialog>
  );
}
