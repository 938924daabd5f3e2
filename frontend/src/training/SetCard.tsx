import { Download, GraduationCap, ListChecks, Pencil, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { count, counted, moment, resolution } from "../format";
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

const COMPASS = [
  "north",
  "north-east",
  "east",
  "south-east",
  "south",
  "south-west",
  "west",
  "north-west",
];
const NOTICEABLE_OFFSET_M = 0.25;

export function SetCard({ set, runs }: { set: TrainingSet; runs: Run[] }) {
  const [open, setOpen] = useState<"train" | "delete">();
  const close = () => setOpen(undefined);
  const isReady = set.job.state === "succeeded";
  const isBusy = [set, ...runs].map(jobOf).some(isActive);
  const download = async () =>
    downloadAfter(await call(api.POST("/api/training-sets/{id}/export/", byId(set.id))));
  return (
    <article class="card layer" aria-label={`Training set ${set.name}`}>
      <header>
        <h3>{set.name}</h3>
        <small>Training set, {moment(set.created)}</small>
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
                {set.undecided ? `Check ${counted(set.undecided, "suspect")}` : "See the suspects"}
              </Link>
            )}
            {set.source === "patches" && set.collection && (
              <Link class="button for-editors" href={mapOfPatches(set.collection)}>
                <Pencil size={16} aria-hidden />
                Refine on the map
              </Link>
            )}
            <Button class="for-editors" icon={GraduationCap} onClick={() => setOpen("train")}>
              {runs.length > 0 ? "Train again" : "Train"}
            </Button>
            <Button icon={Download} onClick={() => attempt(download)}>
              Download as COCO
            </Button>
          </>
        )}
        <Button
          class="for-editors"
          icon={Trash2}
          disabled={isBusy}
          onClick={() => setOpen("delete")}
        >
          Delete
        </Button>
      </footer>
      {open === "train" && <TrainDialog set={set} onClose={close} />}
      {open === "delete" && (
        <Dialog
          title={`Delete the training set ${set.name}?`}
          onClose={close}
          action={{ label: "Delete", run: () => discard("sets", set.id) }}
        >
          <p>
            Your answers on its suspects and the pictures of its tests go with it. The versions that
            were trained on it stay, as do the imagery and the footprints.
          </p>
        </Dialog>
      )}
    </article>
  );
}

function Contents({ set }: { set: TrainingSet }) {
  const { buildings, held_out, chips, metres_per_pixel, bands, from_patches } = set;
  const heldOut = from_patches ? "" : `, and ${count(held_out)} held out for the test`;
  const looks = `${resolution(metres_per_pixel ?? 0)}: ${bandNames(bands).toLowerCase()}`;
  return (
    <Facts
      rows={[
        [
          from_patches ? "Building patches" : "Buildings",
          `${count(buildings)} to learn from${heldOut}`,
        ],
        ["Imagery", `${counted(chips, "piece")} at ${looks}`],
        ["Offset", set.source === "register" && offsetInWords(set.offset_m)],
        ["Review", reviewInWords(set)],
        ["Suspects", !from_patches && suspectsInWords(set)],
      ]}
    />
  );
}

function reviewInWords({ decided_cases, unsure_cases }: TrainingSet): string {
  const used = decided_cases ? `Learns from ${counted(decided_cases, "decision")}. ` : "";
  const aside = `Leaves out ${counted(unsure_cases, "case")}, in doubt or of later imagery.`;
  return unsure_cases ? used + aside : used;
}

function suspectsInWords({ suspects, undecided }: TrainingSet): string {
  if (undecided === 0) return suspects ? `${count(suspects)}, all checked` : "None";
  return `${counted(undecided, "place")} where footprints and roofs seem to disagree. Training leaves out what you have not checked.`;
}

function offsetInWords([east = 0, north = 0]: number[]): string {
  const metres = Math.hypot(east, north);
  if (metres < NOTICEABLE_OFFSET_M) return "The footprints lie on their roofs.";
  const side = COMPASS.at(Math.round((Math.atan2(east, north) / Math.PI) * 4));
  return `The roofs lie about ${resolution(metres)} ${side} of their footprints. Training allows for that, and your layer stays as it is.`;
}
