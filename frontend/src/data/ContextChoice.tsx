import { Choice } from "../shell/controls";
import { extracts } from "../state/layers";

export function ContextChoice(props: {
  value: number | null;
  onChange(layer: number | null): void;
}) {
  return (
    <Choice
      label="Roads, POIs and land use from"
      hint="An OpenStreetMap extract of the same place makes the predicted uses better. You can load one later."
      value={String(props.value ?? "")}
      onChange={(value) => props.onChange(value ? Number(value) : null)}
      options={[
        { value: "", label: "Nowhere: use the footprints alone" },
        ...extracts.value.map(({ id, name }) => ({ value: String(id), label: name })),
      ]}
    />
  );
}
