import type { Schemas } from "../api/client";
import { t, tn } from "../i18n";
import { Scroll } from "../shell/controls";

export function Flaws({ flaws, total }: { flaws: Schemas["Flaw"][]; total: number }) {
  return (
    <Scroll>
      <table>
        <tbody>
          {flaws.map(({ id, reason, skipped }) => (
            <tr key={id}>
              <th scope="row">{id}</th>
              <td>
                {skipped ? t("Skipped") : t("Repaired")}: {reason}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {total > flaws.length && (
        <p class="muted">{tn("And {count} more.", "And {count} more.", total - flaws.length)}</p>
      )}
    </Scroll>
  );
}
