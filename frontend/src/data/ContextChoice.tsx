import { t } from "../i18n";
import { overlap } from "../map/bounds";
import { Choice } from "../shell/controls";
import { extracts, ownLayers } from "../state/layers";

interface Props {
  /** Where the buildings are. Only extracts that reach there are offered. */
  bounds: number[];
  value: number | null;
  onChange(layer: number | null): void;
}

export function ContextChoice({ bounds, value, onChange }: Props) {
  const near = extracts.value.filter((extract) => overlap(extract.bounds, bounds));
  const hasOwn = ownLayers.value.some((own) => overlap(own.bounds, bounds));
  return (
    <Choice
      label={t("Roads, POIs and land use from")}
      hint={t(
        "An OpenStreetMap extract of the same place makes the predicted uses better, as do your own POIs and land use. You can load them later.",
      )}
      value={String(near.find(({ id }) => id === value)?.id ?? "")}
      onChange={(id) => onChange(id ? Number(id) : null)}
      options={[
        {
          value: "",
          label: hasOwn ? t("Your own layers alone") : t("Nowhere: use the footprints alone"),
        },
        ...near.map(({ id, name }) => ({
          value: String(id),
          label: hasOwn ? t("{name} and your own layers", { name }) : name,
        })),
      ]}
    />
  );
}
