import { Lasso } from "lucide-preact";
import { t } from "../i18n";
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
      <legend>{t("Where")}</legend>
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
          {t("A drawn area")}
        </label>
        <Button icon={Lasso} onClick={onDraw}>
          {area ? t("Draw another") : t("Draw it")}
        </Button>
      </div>
    </fieldset>
  );
}
