/** What can be done to a model, a dialog each. */

import { useState } from "preact/hooks";
import { api, byId, call, type EntryDetail } from "../api/client";
import { t } from "../i18n";
import { Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { track } from "../state/jobs";
import { amend, loadLibrary } from "../state/library";
import { update } from "../state/route";
import { DetailFields, detailsOf, UpChoice } from "./fields";

export interface Props {
  model: EntryDetail;
  onClose(): void;
}

export function EditDialog({ model, onClose }: Props) {
  const { tags = [], period = "", licence = "" } = model;
  const [name, setName] = useState(model.name);
  const [details, setDetails] = useState({ tags: tags.join(", "), period, licence });
  const body = { name, ...detailsOf(details) };
  const run = () => amend(api.PATCH("/api/library/{id}/", { ...byId(model.id), body }));
  return (
    <Dialog
      title={t("Edit {name}", { name: model.name })}
      onClose={onClose}
      action={{ label: t("Save"), run }}
    >
      <Text label={t("Name")} required value={name} onChange={setName} />
      <DetailFields value={details} onChange={setDetails} />
    </Dialog>
  );
}

export function UprightDialog({ model, onClose }: Props) {
  const [up, setUp] = useState(model.up);
  async function run() {
    const request = api.POST("/api/library/{id}/upright/", { ...byId(model.id), body: { up } });
    track(await call(request));
  }
  return (
    <Dialog
      title={t("Stand {name} upright", { name: model.name })}
      onClose={onClose}
      action={{ label: t("Stand it up"), run, disabled: up === model.up }}
    >
      <p>{t("Eaves reads the original again, and makes its silhouettes and classes afresh.")}</p>
      <UpChoice value={up} onChange={(chosen = up) => setUp(chosen)} />
    </Dialog>
  );
}

export function DeleteDialog({ model, onClose }: Props) {
  async function run() {
    await call(api.DELETE("/api/library/{id}/", byId(model.id)));
    update({ model: null });
    await loadLibrary();
  }
  return (
    <Dialog
      title={t("Delete {name}?", { name: model.name })}
      onClose={onClose}
      action={{ label: t("Delete"), run }}
    >
      <p>
        {t("It will leave the library for everyone, and cannot be restored.")}{" "}
        {model.original && t("Download the original first if you have no other copy.")}
      </p>
    </Dialog>
  );
}
