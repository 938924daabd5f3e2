import { ChevronLeft, ChevronRight } from "lucide-preact";
import { count } from "../format";
import { t } from "../i18n";
import { addressWith, offset } from "../state/route";
import { Link } from "./Link";

/** The address holds the first item on show, as `from`. */
export function Pager({ label, total, size }: { label: string; total: number; size: number }) {
  if (total <= size) return null;
  const from = offset.value;
  const to = Math.min(from + size, total);
  return (
    <nav class="pager" aria-label={label}>
      {from > 0 && (
        <Link class="button" href={addressWith({ from: Math.max(from - size, 0) })}>
          <ChevronLeft size={16} aria-hidden />
          {t("Previous")}
        </Link>
      )}
      <span>
        {t("{first} to {last} of {total}", {
          first: count(from + 1),
          last: count(to),
          total: count(total),
        })}
      </span>
      {to < total && (
        <Link class="button" href={addressWith({ from: to })}>
          {t("Next")}
          <ChevronRight size={16} aria-hidden />
        </Link>
      )}
    </nav>
  );
}
