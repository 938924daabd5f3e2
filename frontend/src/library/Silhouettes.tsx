import type { Entry } from "../api/client";
import { Class } from "./topology";

interface Props {
  model: Entry;
  /** The views that the match rests on. By default, the top and the most telling side. */
  compared?: number[];
}

export function Silhouettes({ model, compared = [0, model.side_view] }: Props) {
  return (
    <ul class="silhouettes" aria-label={`Silhouettes of ${model.name}`}>
      {model.views.map(({ label, silhouette }, index) => (
        <li key={index} aria-current={compared.includes(index)}>
          <small>{index === 0 ? "Top" : `Side ${index}`}</small>
          <img src={silhouette} alt="" />
          <Class of={label} />
        </li>
      ))}
    </ul>
  );
}
