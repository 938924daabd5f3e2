/** What can be done to a model, a dialog each. */

import { useState } from "preact/hooks";
import { api, byId, call, type EntryDetail } from "../api/client";
import { Problem, Progress, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { ending } from "../state/jobs";
import { amend, loadLibrary } from "../state/library";
import { update } from "../state/route";
import { Viewer } from "../viewer/Viewer";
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
    <Dialog title={`Edit ${model.name}`} onClose={onClose} action={{ label: "Save", run }}>
      <Text label="Name" required value={name} onChange={setName} />
      <DetailFields value={details} onChange={setDetails} />
    </Dialog>
  );
}

/** Each choice is carried out at once, since only the result shows whether it was the right one. */
export function UprightDialog({ model, onClose }: Props) {
  const [wanted, setWanted] = useState<EntryDetail["up"]>();
  const [error, setError] = useState("");

  async function turn(up = model.up) {
    setWanted(up);
    const request = api.POST("/api/library/{id}/upright/", { ...byId(model.id), body: { up } });
    const job = await call(request).then(ending, (failure) => ({ error: failure.message }));
    setError(job.error);
    await loadLibrary();
    setWanted(undefined);
  }
  return (
    <Dialog title={`Stand ${model.name} upright`} onClose={onClose}>
      <Viewer name={model.name} glb={model.glb} />
      <UpChoice value={wanted ?? model.up} onChange={turn} />
      {wanted && <Progress label="Reading the original again" />}
      <Problem>{error}</Problem>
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
    <Dialog title={`Delete ${model.name}?`} onClose={onClose} action={{ label: "Delete", run }}>
      <p>
        It will leave the library for everyone, and cannot be restored.
        {model.original && " Download the original first if you have no other copy."}
      </p>
    </Dialog>
  );
}
