import { Lasso } from "lucide-preact";
import { Button } from "../shell/controls";

interface Props {
  /** What to call the choice of no area. */
  whole: string;
  area: string;
  inArea: boolean;
  onChange(inArea: boolean): void;
  onDraw(): void;
}

export function AreaChoice({ whole, area, inArea, onChange, onDraw }: Props) {
  return (
    <fieldset class="options">
      <legend>Where</legend>
      <label>
        <input type="radio" name="where" checked={!inArea} onChange={() => onChange(false)} />
        {whole}
      </label>
      <div>
        <label>
          <input
            type="radio"
            name="where"
            checked={inArea}
            disabled={!area}
            onChange={() => onChange(true)}
          />
          A drawn area
        </label>
        <Button icon={Lasso} onClick={onDraw}>
          {area ? "Draw another" : "Draw it"}
        </Button>
      </div>
    </fieldset>
  );
}
