import { Image, Map as MapIcon, Pencil, Plus, RefreshCw, ScanSearch, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, type Collection, call } from "../api/client";
import { CompareButton } from "../cases/CompareDialog";
import { ConnectButton, ConnectImagery } from "../connect/ConnectDialog";
import { bytes, day, place, resolution, squareKm } from "../format";
import { t, tn } from "../i18n";
import { boundsFrom } from "../map/bounds";
import { Button, Facts, JobProgress, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { editCollection, type Imagery, isReady, mapOfImagery } from "../state/collections";
import { jobs, track } from "../state/jobs";
import { attempt } from "../state/notices";
import { DeleteDialog, EditDialog } from "./collectionDialogs";
import { DetectDialog } from "./DetectDialog";
import { BandFields, bandNames, CrsField, rolesIn } from "./fields";
import { LeftOut } from "./LeftOut";
import { Thumbnail } from "./Thumbnail";

export function CollectionCard({ collection }: { collection: Collection }) {
  const [open, setOpen] = useState<"connect" | "detect" | "edit" | "delete">();
  const close = () => setOpen(undefined);
  const { id, name, date, folder, state, problem } = collection;
  const imagery = isReady(collection) ? collection : undefined;
  const readAgain = () =>
    attempt(async () => track(await call(api.POST("/api/collections/{id}/read/", byId(id)))));

  return (
    <article class="card collection" aria-label={name}>
      <div class="thumbnail">
        {imagery ? <Thumbnail imagery={imagery} /> : <Image size={28} aria-hidden />}
      </div>
      <div class="layer">
        <header>
          <h3>{name}</h3>
          {date ? (
            <small>{day(date)}</small>
          ) : (
            imagery && (
              <button type="button" class="link for-editors" onClick={() => setOpen("edit")}>
                {t("Add its date")}
              </button>
            )
          )}
          {imagery && <ConnectButton onClick={() => setOpen("connect")} />}
          {imagery && (
            <Link class="button" href={mapOfImagery(imagery)}>
              <MapIcon size={16} aria-hidden />
              {t("Show on map")}
            </Link>
          )}
        </header>
        {imagery && <Findings imagery={imagery} />}
        <LeftOut files={collection.left_out} />
        {state === "reading" && <JobProgress job={jobs.value[collection.job]} />}
        {problem && <Problem>{problem.message}</Problem>}
        {problem?.option && <Question key={collection.job} collection={collection} {...problem} />}
        <footer class="for-editors">
          {imagery && (
            <Button class="primary" icon={ScanSearch} onClick={() => setOpen("detect")}>
              {t("Detect buildings")}
            </Button>
          )}
          {imagery && <CompareButton imagery={imagery} />}
          {(problem ? !problem.option : imagery && folder) && (
            <Button icon={RefreshCw} onClick={readAgain}>
              {t("Read again")}
            </Button>
          )}
          <Button icon={Pencil} onClick={() => setOpen("edit")}>
            {t("Edit")}
          </Button>
          <Button icon={Trash2} onClick={() => setOpen("delete")}>
            {t("Delete")}
          </Button>
        </footer>
      </div>
      {open === "connect" && imagery && <ConnectImagery imagery={imagery} onClose={close} />}
      {open === "detect" && imagery && <DetectDialog imagery={imagery} onClose={close} />}
      {open === "edit" && <EditDialog collection={collection} onClose={close} />}
      {open === "delete" && <DeleteDialog collection={collection} onClose={close} />}
    </article>
  );
}

function Findings({ imagery }: { imagery: Imagery }) {
  const { lng, lat } = boundsFrom(imagery.bounds).getCenter();
  const sheets = `${tn("{count} sheet", "{count} sheets", imagery.sheet_count)}, ${bytes(imagery.bytes)}`;
  return (
    <Facts
      rows={[
        [
          t("Resolution"),
          t("{length} a pixel", { length: resolution(imagery.metres_per_pixel ?? 0) }),
        ],
        [
          t("Area"),
          t("{area}, around {place}", {
            area: squareKm(imagery.square_km ?? 0),
            place: place(lng, lat),
          }),
        ],
        [t("Bands"), bandNames(imagery.band_roles)],
        [t("Coordinates"), imagery.crs_name],
        [
          t("Source"),
          imagery.folder ? t("{sheets}, in {folder}", { sheets, folder: imagery.folder }) : sheets,
        ],
        [t("Attribution"), imagery.attribution],
      ]}
    />
  );
}

/** Asks for what the files left unsaid, and reads them again. */
function Question(props: { collection: Collection; option: string; choices: string[] }) {
  const { collection, option, choices } = props;
  const [crs, setCrs] = useState(collection.crs ?? "");
  const [roles, setRoles] = useState(rolesIn(collection.bands || choices[0] || "rgb"));
  const asksBands = option === "bands";
  function submit(event: Event) {
    event.preventDefault();
    void attempt(() => editCollection(collection, asksBands ? { bands: roles.join() } : { crs }));
  }
  return (
    <form class="stack for-editors" onSubmit={submit}>
      {asksBands ? (
        <BandFields value={roles} onChange={setRoles} />
      ) : (
        <CrsField hint={t("It applies to every sheet.")} required value={crs} onChange={setCrs} />
      )}
      <div class="buttons">
        <Button type="submit" class="primary">
          {t("Read again")}
        </Button>
        {asksBands && (
          <Button icon={Plus} onClick={() => setRoles([...roles, "none"])}>
            {t("Another band")}
          </Button>
        )}
      </div>
    </form>
  );
}
