import type { Entry } from "../api/client";
import { Choice, Text } from "../shell/controls";

type UpAxis = Entry["up"];

const AXES: UpAxis[] = ["y", "z", "x", "-y", "-z", "-x"];
const axisName = (axis: UpAxis) => axis.toUpperCase().replace("-", "−");

interface UpProps {
  value?: UpAxis;
  /** What to call the choice that leaves it to Eaves, if there is to be one. */
  automatic?: string;
  onChange(value?: UpAxis): void;
}

export function UpChoice({ value, automatic, onChange }: UpProps) {
  return (
    <Choice
      label="Up axis"
      hint="If the building lies on its side or its roof, try another."
      value={value ?? ""}
      options={[
        ...(automatic ? [{ value: "", label: automatic }] : []),
        ...AXES.map((axis) => ({ value: axis, label: `${axisName(axis)} is up` })),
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
      <Text label="Tags" hint="With commas between them." {...field("tags")} />
      <div class="pairs">
        <Text label="Period" {...field("period")} />
        <Text label="Licence" {...field("licence")} />
      </div>
    </>
  );
}
