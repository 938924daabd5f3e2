import { Undo2 } from "lucide-preact";
import { counted } from "../format";
import { Button } from "../shell/controls";
import { allLayers, editLayer, layers } from "../state/layers";
import { attempt } from "../state/notices";
import { DropZone } from "./DropZone";
import { LayerCard } from "./LayerCard";

export function DataPage() {
  const deleted = allLayers.value?.filter((layer) => layer.deleted) ?? [];
  return (
    <main class="page">
      <h1>Data</h1>
      <DropZone />
      {layers.value.map((layer) => (
        <LayerCard key={layer.id} layer={layer} />
      ))}
      {deleted.length > 0 && <h2>Deleted layers</h2>}
      {deleted.map((layer) => (
        <div key={layer.id} class="card deleted">
          <strong>{layer.name}</strong>
          <small>{counted(layer.building_count, "building")}</small>
          <Button icon={Undo2} onClick={() => attempt(() => editLayer(layer, { deleted: false }))}>
            Restore
          </Button>
        </div>
      ))}
    </main>
  );
}
