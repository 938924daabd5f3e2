import { KINDS, type Kind } from "./words";

/** The mark that a kind of change has on the map. */
export const Sign = ({ kind }: { kind: Kind }) => (
  <span class="change-sign" style={{ background: KINDS[kind].colour }} aria-hidden>
    {KINDS[kind].sign}
  </span>
);
