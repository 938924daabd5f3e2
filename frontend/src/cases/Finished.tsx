import { CircleCheck, Download, Printer } from "lucide-preact";
import { useState } from "preact/hooks";
import { counted } from "../format";
import { HandoverDialog } from "../handover/HandoverDialog";
import { Button } from "../shell/controls";
import { Link } from "../shell/Link";
import { layerWithId } from "../state/layers";
import { addressWith } from "../state/route";
import { tally, UNFILTERED } from "./state";
import type { Comparison } from "./words";

/** The end of a queue. `matching` cases still pass its filter. */
export function Finished({ comparison, matching }: { comparison: Comparison; matching?: number }) {
  const open = tally(comparison, { state: "open" });
  return (
    <>
      <section class="queue-end">
        <CircleCheck size={32} aria-hidden />
        <h2>{open ? "That is the end of this queue" : "Every case is decided"}</h2>
        {open === 0 ? (
          <p>The register has the changes that were accepted. Hand them over next.</p>
        ) : matching ? (
          <p>The rest were skipped, or a colleague is looking at them.</p>
        ) : (
          <Link href={addressWith({ ...UNFILTERED, state: null })}>
            Review {counted(open, "other case")}
          </Link>
        )}
      </section>
      <HandOver comparison={comparison} isNext={open === 0} />
    </>
  );
}

export function HandOver({ comparison, isNext }: { comparison: Comparison; isNext: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const layer = layerWithId(comparison.register);
  const visits = tally(comparison, { state: "visit" });
  return (
    <section aria-label="Hand-over">
      <div class="buttons">
        <Button
          class={isNext ? "primary" : ""}
          icon={Download}
          disabled={!layer}
          onClick={() => setOpen(true)}
        >
          Hand over
        </Button>
        {visits > 0 && (
          <a
            class="button"
            href={`/print/comparisons/${comparison.id}/`}
            target="_blank"
            rel="noopener"
          >
            <Printer size={16} aria-hidden />
            Print {counted(visits, "site visit")}
          </a>
        )}
      </div>
      {isOpen && layer && <HandoverDialog layer={layer} onClose={() => setOpen(false)} />}
    </section>
  );
}
