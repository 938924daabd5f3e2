import { computed } from "@preact/signals";
import { Undo2 } from "lucide-preact";
import { CollectionCard } from "../imagery/CollectionCard";
import { TransferCards } from "../imagery/TransferCard";
import { Button } from "../shell/controls";
import { allCollections } from "../state/collections";
import { allLayers, editLayer, layers, ownLayers } from "../state/layers";
import { attempt } from "../state/notices";
import { transfers } from "../state/transfers";
import { sizeOf } from "./contents";
import { DropZone } from "./DropZone";
import { LayerCard } from "./LayerCard";

const isUploading = computed(() => transfers.value.length > 0);

export function DataPage() {
  const deleted = allLayers.value?.filter((layer) => layer.deleted) ?? [];
  const collections = allCollections.value ?? [];
  return (
    <main class="page">
      <h1>Data</h1>
      <DropZone />
      <h2>Imagery</h2>
      <TransferCards />
      {collections.map((collection) => (
        <CollectionCard key={collection.id} collection={collection} />
      ))}
      {collections.length === 0 && !isUploading.value && (
        <p class="empty">
          None yet.{" "}
          <span class="for-editors">
            Drop the orthophotos of one flight above, to see them on the map and detect their
            buildings.
          </span>
        </p>
      )}
      <h2>Building layers</h2>
      {layers.value.length === 0 && (
        <p class="empty">
          None yet.{" "}
          <span class="for-editors">
            Drop footprints or an OpenStreetMap extract above, or detect buildings in imagery.
          </span>
        </p>
      )}
      {layers.value.map((layer) => (
        <LayerCard key={layer.id} layer={layer} />
      ))}
      <h2>POIs, roads and land use</h2>
      {ownLayers.value.length === 0 && (
        <p class="empty">
          None of your own yet.{" "}
          <span class="for-editors">
            Drop a file of shops, schools, streets or zoning above, and the buildings on that ground
            are classified again with its help. To add night light to a layer, choose Classify
            again.
          </span>
        </p>
      )}
      {ownLayers.value.map((layer) => (
        <LayerCard key={layer.id} layer={layer} />
      ))}
      {deleted.length > 0 && <h2>Deleted layers</h2>}
      {deleted.map((layer) => (
        <div key={layer.id} class="card deleted">
          <strong>{layer.name}</strong>
          <small>{sizeOf(layer)}</small>
          <Button
            class="for-editors"
            icon={Undo2}
            onClick={() => attempt(() => editLayer(layer, { deleted: false }))}
          >
            Restore
          </Button>
        </div>
      ))}
    </main>
  );
}
