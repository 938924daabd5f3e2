import type { Schemas } from "../api/client";
import { count } from "../format";

export function Flaws({ flaws, total }: { flaws: Schemas["Flaw"][]; total: number }) {
  return (
    <div class="scroll">
      <table>
        <tbody>
          {flaws.map(({ id, reason, skipped }) => (
            <tr key={id}>
              <th scope="row">{id}</th>
              <td>
                {skipped ? "Skipped" : "Repaired"}: {reason}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {total > flaws.length && <p class="muted">And {count(total - flaws.length)} more.</p>}
    </div>
  );
}
