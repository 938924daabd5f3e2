import type { Entry } from "../api/client";
import { t } from "../i18n";
import { Class } from "./topology";

interface Props {
  model: Entry;
  /** The views that the match rests on. By default, the top and the most telling side. */
  compared?: number[];
}

export function Silhouettes({ model, compared = [0, model.side_view] }: Props) {
  return (
    <ul class="silhouettes" aria-label={t("Silhouettes of {name}", { name: model.name })}>
      {model.views.map(({ label, silhouette }, index) => (
        <li key={index} aria-current={compared.includes(index)}>
          <small>{index === 0 ? t("Top") : t("Side {index}", { index })}</small>
          <img src={silhouette} alt="" />
          <Class of={label} />
        </li>
      ))}
    </ul>
  );
}
