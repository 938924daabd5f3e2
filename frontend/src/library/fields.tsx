import type { Entry } from "../api/client";
import { t } from "../i18n";
import { Button, Choice, Text } from "../shell/controls";

type UpAxis = Entry["up"];

const AXES: UpAxis[] = ["y", "z", "x", "-y", "-z", "-x"];
const axisName = (axis: UpAxis) => axis.toUpperCase().replace("-", "−");

interface UpProps {
  value?: UpAxis;
  /** What to call the choice that leaves it to Eaves, if there is to be one. */
  automatic?: string;
  isForSeveral?: boolean;
  onChange(value?: UpAxis): void;
}

export function UpChoice({ value, automatic, isForSeveral, onChange }: UpProps) {
  return (
    <Choice
      label={t("Up axis")}
      hint={
        isForSeveral
          ? t("It applies to all the models. A single one can be stood up later.")
          : t("If the building lies on its side or its roof, try another.")
      }
      value={value ?? ""}
      options={[
        ...(automatic ? [{ value: "", label: automatic }] : []),
        ...AXES.map((axis) => ({
          value: axis,
          label: t("{axis} is up", { axis: axisName(axis) }),
        })),
      ]}
      onChange={(chosen) => onChange(AXES.find((axis) => axis === chosen))}
    />
  );
}

/** A model's details as they are typed. */
export interface Typed {
  tags: string;
  period: string;
  licence: string;
}

export const detailsOf = ({ tags, period, licence }: Typed) => ({
  tags: tags.split(/[,;]/).flatMap((tag) => tag.trim() || []),
  period,
  licence,
});

export function DetailFields({ value, onChange }: { value: Typed; onChange(value: Typed): void }) {
  const field = (name: keyof Typed) => ({
    value: value[name],
    onChange: (text: string) => onChange({ ...value, [name]: text }),
  });
  return (
    <>
      <Text label={t("Tags")} hint={t("With commas between them.")} {...field("tags")} />
      <div class="pairs">
        <Text label={t("Period")} {...field("period")} />
        <Text label={t("Licence")} {...field("licence")} />
      </div>
    </>
  );
}

export function CrsField(props: {
  isNeeded: boolean;
  value: string;
  onChange(crs: string): void;
  onApply(): void;
}) {
  const { isNeeded, onApply, ...text } = props;
  function applyOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onApply();
  }
  return (
    <details class={isNeeded ? "caution" : ""} open={isNeeded}>
      <summary>
        {isNeeded
          ? t("Name the coordinate system, to put it on the map")
          : t("Map coordinates of an unstated system?")}
      </summary>
      <fieldset class="crs" onKeyDown={applyOnEnter}>
        <Text label={t("Coordinate system")} placeholder="EPSG:25833" {...text} />
        <Button onClick={onApply}>{t("Read again")}</Button>
      </fieldset>
    </details>
  );
}
