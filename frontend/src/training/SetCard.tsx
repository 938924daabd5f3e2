import { Download, GraduationCap, ListChecks, Pencil, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { count, direction, moment, resolution } from "../format";
import { t, tn } from "../i18n";
import { bandNames } from "../imagery/fields";
import { Button, Facts } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Link } from "../shell/Link";
import { downloadAfter, isActive } from "../state/jobs";
import { attempt } from "../state/notices";
import { TrainDialog } from "./dialogs";
import { mapOfPatches } from "./patches";
import { RunProgress } from "./RunProgress";
import { discard, jobOf, type Run, type TrainingSet } from "./trainings";

const NOTICEABLE_OFFSET_M = 0.25;

export function SetCard({ set, runs }: { set: TrainingSet; runs: Run[] }) {
  const [open, setOpen] = useState<"train" | "delete">();
  const close = () => setOpen(undefined);
  const isReady = set.job.state === "succeeded";
  const isBusy = [set, ...runs].map(jobOf).some(isActive);
  const download = async () =>
    downloadAfter(await call(api.POST("/api/training-sets/{id}/export/", byId(set.id))));
  return (
    <article class="card layer" aria-label={t("Training set {name}", { name: set.name })}>
      <header>
        <h3>{set.name}</h3>
        <small>{t("Training set, {created}", { created: moment(set.created) })}</small>
      </header>
      {isReady ? (
        <>
          <Contents set={set} />
          {runs
            .filter(({ version }) => version === null)
            .map((run) => (
              <RunProgress key={run.id} job={jobOf(run)} run={run} />
            ))}
        </>
      ) : (
        <RunProgress job={jobOf(set)} />
      )}
      <footer>
        {isReady && (
          <>
            {set.suspects > 0 && (
              <Link class="button for-editors" href={`/models/?suspects=${set.id}`}>
                <ListChecks size={16} aria-hidden />
                {set.undecided
                  ? tn("Check {count} suspect", "Check {count} suspects", set.undecided)
                  : t("See the suspects")}
              </Link>
            )}
            {set.source === "patches" && set.collection && (
              <Link class="button for-editors" href={mapOfPatches(set.collection)}>
                <Pencil size={16} aria-hidden />
                {t("Refine on the map")}
              </Link>
            )}
            <Button class="for-editors" icon={GraduationCap} onClick={() => setOpen("train")}>
              {runs.length > 0 ? t("Train again") : t("Train")}
            </Button>
            <Button icon={Download} onClick={() => attempt(download)}>
              {t("Download as COCO")}
            </Button>
          </>
        )}
        <Button
          class="for-editors"
          icon={Trash2}
          disabled={isBusy}
          onClick={() => setOpen("delete")}
        >
          {t("Delete")}
        </Button>
      </footer>
      {open === "train" && <TrainDialog set={set} onClose={close} />}
      {open === "delete" && (
        <Dialog
          title={t("Delete the training set {name}?", { name: set.name })}
          onClose={close}
          action={{ label: t("Delete"), run: () => discard("sets", set.id) }}
        >
          <p>
            {t(
              "Your answers on its suspects and the pictures of its tests go with it. The versions that were trained on it stay, as do the imagery and the footprints.",
            )}
          </p>
        </Dialog>
      )}
    </article>
  );
}

function Contents({ set }: { set: TrainingSet }) {
  const { buildings, held_out, chips, metres_per_pixel, bands, from_patches } = set;
  const looks = {
    resolution: resolution(metres_per_pixel ?? 0),
    bands: bandNames(bands).toLocaleLowerCase(),
  };
  return (
    <Facts
      rows={[
        [
          from_patches ? t("Building patches") : t("Buildings"),
          from_patches
            ? tn("{count} to learn from", "{count} to learn from", buildings)
            : tn(
                "{count} to learn from, and {others} held out for the test",
                "{count} to learn from, and {others} held out for the test",
                buildings,
                { others: count(held_out) },
              ),
        ],
        [
          t("Imagery"),
          tn(
            "{count} piece at {resolution}: {bands}",
            "{count} pieces at {resolution}: {bands}",
            chips,
            looks,
          ),
        ],
        [t("Offset"), set.source === "register" && offsetInWords(set.offset_m)],
        [t("Review"), reviewInWords(set)],
        [t("Suspects"), !from_patches && suspectsInWords(set)],
      ]}
    />
  );
}

function reviewInWords({ decided_cases, unsure_cases }: TrainingSet): string {
  const used = decided_cases
    ? `${tn("Learns from {count} decision.", "Learns from {count} decisions.", decided_cases)} `
    : "";
  const aside = tn(
    "Leaves out {count} case, in doubt or of later imagery.",
    "Leaves out {count} cases, in doubt or of later imagery.",
    unsure_cases,
  );
  return unsure_cases ? used + aside : used;
}

function suspectsInWords({ suspects, undecided }: TrainingSet): string {
  if (undecided === 0)
    return suspects ? tn("{count}, all checked", "{count}, all checked", suspects) : t("None");
  return tn(
    "{count} place where footprints and roofs seem to disagree. Training leaves out what you have not checked.",
    "{count} places where footprints and roofs seem to disagree. Training leaves out what you have not checked.",
    undecided,
  );
}

function offsetInWords([east = 0, north = 0]: number[]): string {
  const metres = Math.hypot(east, north);
  if (metres < NOTICEABLE_OFFSET_M) return t("The footprints lie on their roofs.");
  return t(
    "The roofs lie about {distance} {direction} of their footprints. Training allows for that, and your layer stays as it is.",
    { distance: resolution(metres), direction: direction(east, north) },
  );
}
