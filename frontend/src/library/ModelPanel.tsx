import { Download, MapPin, Pencil, Rotate3d, ScanSearch, Trash, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { EntryDetail } from "../api/client";
import { moment, place } from "../format";
import { t } from "../i18n";
import { Button, Facts, IconButton, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { useModel } from "../state/library";
import { libraryAt, page, update } from "../state/route";
import { Viewer } from "../viewer/Viewer";
import { mapOfModel } from "./addresses";
import { LocationDialog } from "./LocationDialog";
import { ModelFacts } from "./ModelFacts";
import { DeleteDialog, EditDialog, UprightDialog } from "./modelDialogs";
import { Silhouettes } from "./Silhouettes";

const DIALOGS = {
  edit: EditDialog,
  upright: UprightDialog,
  locate: LocationDialog,
  delete: DeleteDialog,
};

/** The selected model, beside the gallery or the map. */
export function ModelPanel({ id }: { id: number }) {
  const { value: model, error } = useModel(id);
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Opened = open && DIALOGS[open];

  // The panel comes after a whole page of links, so it takes the focus, and hands it back.
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<Element | null>(null);
  useEffect(() => {
    opener.current = document.activeElement;
    panel.current?.focus();
  }, [id]);
  function close() {
    update({ model: null });
    (opener.current as HTMLElement | null)?.focus();
  }

  return (
    <aside
      ref={panel}
      class="panel right model"
      aria-label={t("Selected model")}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && !open && close()}
    >
      <header>
        <h2>{model?.name}</h2>
        <IconButton label={t("Close")} icon={X} onClick={close} />
      </header>
      {error && (
        <section>
          <Problem>{error.message}</Problem>
        </section>
      )}
      {model && (
        <>
          <section>
            <Viewer name={model.name} glb={model.glb} />
            <Silhouettes model={model} />
            <Link class="button primary" href={libraryAt({ like: model.id })}>
              <ScanSearch size={16} aria-hidden />
              {t("Find similar")}
            </Link>
          </section>
          <section aria-label={t("Details")}>
            <Details model={model} />
            <Button class="for-editors" icon={Pencil} onClick={() => setOpen("edit")}>
              {t("Edit")}
            </Button>
          </section>
          <section aria-label={t("Location")}>
            <Whereabouts model={model} />
            <Button class="for-editors" icon={MapPin} onClick={() => setOpen("locate")}>
              {model.location ? t("Change the location") : t("Give it a location")}
            </Button>
          </section>
          <section aria-label={t("Geometry")}>
            <ModelFacts model={model} />
            <div class="buttons">
              {model.original && (
                <>
                  <a class="button" href={model.original} download>
                    <Download size={16} aria-hidden />
                    {t("Original")}
                  </a>
                  <Button class="for-editors" icon={Rotate3d} onClick={() => setOpen("upright")}>
                    {t("Up axis")}
                  </Button>
                </>
              )}
              <Button class="for-editors" icon={Trash} onClick={() => setOpen("delete")}>
                {t("Delete")}
              </Button>
            </div>
          </section>
          {Opened && <Opened model={model} onClose={() => setOpen(undefined)} />}
        </>
      )}
    </aside>
  );
}

function Details({ model: { tags = [], period, licence, created } }: { model: EntryDetail }) {
  const chips = tags.map((tag) => (
    <Link key={tag} class="chip" href={libraryAt({ tag })}>
      {tag}
    </Link>
  ));
  return (
    <Facts
      rows={[
        [t("Tags"), tags.length > 0 && <span class="chips">{chips}</span>],
        [t("Period"), period],
        [t("Licence"), licence],
        [t("Added"), moment(created)],
      ]}
    />
  );
}

function Whereabouts({ model }: { model: EntryDetail }) {
  const { location, footprint } = model;
  if (!location)
    return (
      <p class="muted">
        {t("It is not on the map.")}{" "}
        {model.needs_crs && t("Its file has map coordinates: add it again, and name their system.")}
      </p>
    );
  const there =
    page.value === "/" ? (
      <Link href={libraryAt({ model: model.id })}>{t("Show it in the 3D library")}</Link>
    ) : (
      <Link href={mapOfModel(model, location, "model")}>{t("Show it on the map")}</Link>
    );
  return (
    <>
      <Facts
        rows={[
          [t("Location"), place(location.longitude, location.latitude)],
          [
            t("Footprint"),
            footprint ? (
              <>
                <Link href={mapOfModel(model, location, "building")}>{footprint.name}</Link>{" "}
                <small>{t("in {layer}", { layer: footprint.layer_name })}</small>
              </>
            ) : (
              t("No layer has a building here")
            ),
          ],
        ]}
      />
      <p>{there}</p>
    </>
  );
}
