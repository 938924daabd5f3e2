import { computed } from "@preact/signals";
import { t } from "../i18n";
import { CollectionCard } from "../imagery/CollectionCard";
import { TransferCards } from "../imagery/TransferCard";
import { allCollections } from "../state/collections";
import { layers, ownLayers } from "../state/layers";
import { transfers } from "../state/transfers";
import { Deleted } from "./Deleted";
import { DropZone } from "./DropZone";
import { LayerCard } from "./LayerCard";

const isUploading = computed(() => transfers.value.length > 0);

export function DataPage() {
  const collections = allCollections.value ?? [];
  return (
    <main class="page">
      <h1>{t("Data")}</h1>
      <DropZone />
      <h2>{t("Imagery")}</h2>
      <TransferCards />
      {collections.map((collection) => (
        <CollectionCard key={collection.id} collection={collection} />
      ))}
      {collections.length === 0 && !isUploading.value && (
        <p class="empty">
          {t("None yet.")}{" "}
          <span class="for-editors">
            {t(
              "Drop the orthophotos of one flight above, to see them on the map and detect their buildings.",
            )}
          </span>
        </p>
      )}
      <h2>{t("Building layers")}</h2>
      {layers.value.length === 0 && (
        <p class="empty">
          {t("None yet.")}{" "}
          <span class="for-editors">
            {t(
              "Drop footprints or an OpenStreetMap extract above, or detect buildings in imagery.",
            )}
          </span>
        </p>
      )}
      {layers.value.map((layer) => (
        <LayerCard key={layer.id} layer={layer} />
      ))}
      <h2>{t("POIs, roads and land use")}</h2>
      {ownLayers.value.length === 0 && (
        <p class="empty">
          {t("None of your own yet.")}{" "}
          <span class="for-editors">
            {t(
              "Drop a file of shops, schools, streets or zoning above, and the buildings on that ground are classified again with its help. To add night light to a layer, choose Classify again.",
            )}
          </span>
        </p>
      )}
      {ownLayers.value.map((layer) => (
        <LayerCard key={layer.id} layer={layer} />
      ))}
      <Deleted />
    </main>
  );
}
