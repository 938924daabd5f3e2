import { ChevronLeft, ChevronRight } from "lucide-preact";
import { count } from "../format";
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
          Previous
        </Link>
      )}
      <span>
        {count(from + 1)} to {count(to)} of {count(total)}
      </span>
      {to < total && (
        <Link class="button" href={addressWith({ from: to })}>
          Next
          <ChevronRight size={16} aria-hidden />
        </Link>
      )}
    </nav>
  );
}
