import type { Collection } from "../api/client";
import { tn } from "../i18n";
import { Scroll } from "../shell/controls";

export function LeftOut({ files }: { files: Collection["left_out"] }) {
  if (files.length === 0) return null;
  return (
    <details>
      <summary>
        {tn("{count} file was left out", "{count} files were left out", files.length)}
      </summary>
      <Scroll>
        <table>
          <tbody>
            {files.map(({ name, reason }, place) => (
              <tr key={place}>
                <th scope="row">{name}</th>
                <td>{reason}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
    </details>
  );
}
