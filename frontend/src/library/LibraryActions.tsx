/** The ways into the library: with models to add, or with something to search by. */

import {
  Box,
  Boxes,
  ChevronDown,
  FileSpreadsheet,
  Image,
  Pencil,
  Plus,
  ScanSearch,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { FilePicker } from "../data/DropZone";
import { offerModels } from "../data/files";
import { rich, t } from "../i18n";
import { Button } from "../shell/controls";
import { Link } from "../shell/Link";
import { library } from "../state/library";
import { attempt } from "../state/notices";
import { lastMap } from "../state/route";
import { fillDetails } from "./adding";
import { FORMATS } from "./offers";
import { searchByPicture } from "./queries";
import { SketchDialog } from "./SketchDialog";

export function LibraryActions() {
  const [sketching, setSketching] = useState(false);
  return (
    <div class="buttons">
      <Button icon={ScanSearch} popovertarget="find-menu">
        {t("Find similar to")}
        <ChevronDown size={16} aria-hidden />
      </Button>
      <div id="find-menu" class="menu" popover="auto">
        <FilePicker onPick={(chosen) => attempt(() => offerModels(chosen, "find"))}>
          <Box size={16} aria-hidden />
          {t("A 3D file")}
        </FilePicker>
        <FilePicker
          single={library.value?.picture_suffixes}
          onPick={([picture]) => picture && attempt(() => searchByPicture(picture.file))}
        >
          <Image size={16} aria-hidden />
          {t("A silhouette picture")}
        </FilePicker>
        <button type="button" onClick={() => setSketching(true)}>
          <Pencil size={16} aria-hidden />
          {t("A sketch")}
        </button>
      </div>
      <FilePicker
        class="button for-editors"
        single={[".csv"]}
        onPick={([table]) => table && attempt(() => fillDetails(table.file))}
      >
        <FileSpreadsheet size={16} aria-hidden />
        {t("Details from a CSV")}
      </FilePicker>
      <AddButton />
      {sketching && <SketchDialog onClose={() => setSketching(false)} />}
    </div>
  );
}

function AddButton() {
  return (
    <FilePicker
      class="button primary for-editors"
      onPick={(chosen) => attempt(() => offerModels(chosen))}
    >
      <Plus size={16} aria-hidden />
      {t("Add models")}
    </FilePicker>
  );
}

export function EmptyLibrary() {
  return (
    <main class="page welcome">
      <h1>{t("Start your 3D library")}</h1>
      <p>{t("Add models of buildings. Then find those like a model, a footprint or a sketch.")}</p>
      <p class="for-viewers">{t("It is empty so far. An editor can add models.")}</p>
      <div class="drop-zone for-editors">
        <Boxes size={24} aria-hidden />
        <strong>{t("Drop models, a folder or a zip here")}</strong>
        <small>
          {FORMATS}. {t("A CSV among them fills in names, tags, periods and licences.")}
        </small>
        <div class="buttons">
          <AddButton />
        </div>
      </div>
      <p class="for-editors">
        {rich(
          "With no models yet, click a building {onTheMap} and press Add to library. Eaves raises it to its height.",
          { onTheMap: <Link href={lastMap.value}>{t("on the map")}</Link> },
        )}
      </p>
    </main>
  );
}
