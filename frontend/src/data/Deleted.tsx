/** What has been deleted, and can be restored. */

import { Trash2, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, byId, type Collection, call } from "../api/client";
import { config } from "../config";
import { bytes, moment } from "../format";
import { t } from "../i18n";
import { Button } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { deletedCollections, editCollection, loadCollections } from "../state/collections";
import { allLayers, editLayer, loadLayers } from "../state/layers";
import { attempt } from "../state/notices";
import { sizeOf } from "./contents";

export function Deleted() {
  const layers = allLayers.value?.filter((layer) => layer.deleted) ?? [];
  return (
    <>
      {deletedCollections.value.length > 0 && <h2>{t("Deleted imagery")}</h2>}
      {deletedCollections.value.map((collection) => (
        <DeletedImagery key={collection.id} collection={collection} />
      ))}
      {layers.length > 0 && <h2>{t("Deleted layers")}</h2>}
      {layers.map((layer) => (
        <Row
          key={layer.id}
          name={layer.name}
          note={sizeOf(layer)}
          restore={() => editLayer(layer, { deleted: false })}
        />
      ))}
    </>
  );
}

function DeletedImagery({ collection }: { collection: Collection }) {
  const [asks, setAsks] = useState(false);
  const { id, name, folder, kept_until } = collection;
  const restore = () => editCollection(collection, { deleted: false }).then(loadLayers);
  const run = () => call(api.POST("/api/collections/{id}/purge/", byId(id))).then(loadCollections);
  return (
    <Row
      name={name}
      note={t("Kept until {time}", { time: moment(kept_until ?? "") })}
      restore={restore}
    >
      {config.user.isAdministrator && (
        <Button icon={Trash2} onClick={() => setAsks(true)}>
          {t("Remove for good")}
        </Button>
      )}
      {asks && (
        <Dialog
          title={t("Remove {name} for good?", { name })}
          onClose={() => setAsks(false)}
          action={{ label: t("Remove for good"), run }}
        >
          <p>
            {folder
              ? t("The files in {folder} stay as they are.", { folder })
              : t("Its sheets, {size} in all, will be removed from the server.", {
                  size: bytes(collection.bytes),
                })}{" "}
            {t("This cannot be undone.")}
          </p>
        </Dialog>
      )}
    </Row>
  );
}

interface RowProps {
  name: string;
  note: string;
  restore(): Promise<unknown>;
  children?: ComponentChildren;
}

function Row({ name, note, restore, children }: RowProps) {
  return (
    <div class="card deleted">
      <strong>{name}</strong>
      <small>{note}</small>
      <Button class="for-editors" icon={Undo2} onClick={() => attempt(restore)}>
        {t("Restore")}
      </Button>
      {children}
    </div>
  );
}
