import { CircleCheck, Download, Printer } from "lucide-preact";
import { useState } from "preact/hooks";
import { HandoverDialog } from "../handover/HandoverDialog";
import { t, tn } from "../i18n";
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
        <h2>{open ? t("That is the end of this queue") : t("Every case is decided")}</h2>
        {open === 0 ? (
          <p>{t("The register has the changes that were accepted. Hand them over next.")}</p>
        ) : matching ? (
          <p>{t("The rest were skipped, or a colleague is looking at them.")}</p>
        ) : (
          <Link href={addressWith({ ...UNFILTERED, state: null })}>
            {tn("Review {count} other case", "Review {count} other cases", open)}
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
    <section aria-label={t("Hand-over")}>
      <div class="buttons">
        <Button
          class={isNext ? "primary" : ""}
          icon={Download}
          disabled={!layer}
          onClick={() => setOpen(true)}
        >
          {t("Hand over")}
        </Button>
        {visits > 0 && (
          <a
            class="button"
            href={`/print/comparisons/${comparison.id}/`}
            target="_blank"
            rel="noopener"
          >
            <Printer size={16} aria-hidden />
            {tn("Print {count} site visit", "Print {count} site visits", visits)}
          </a>
        )}
      </div>
      {isOpen && layer && <HandoverDialog layer={layer} onClose={() => setOpen(false)} />}
    </section>
  );
}
