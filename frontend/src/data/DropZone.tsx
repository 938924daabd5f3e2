import { Upload } from "lucide-preact";
import { config } from "../config";
import { offer, SHAPEFILE_PARTS } from "./files";

export function DropZone() {
  return (
    <label class="drop-zone">
      <Upload size={24} aria-hidden />
      <strong>
        Drop a file here, or <u>choose one</u>
      </strong>
      <small>
        An OpenStreetMap extract (.osm.pbf), or footprints as GeoPackage, Shapefile, GeoJSON,
        FlatGeobuf, GeoParquet or CSV, in any coordinate system
      </small>
      <input
        type="file"
        class="unseen"
        multiple
        accept={[...config.suffixes, ...SHAPEFILE_PARTS].join()}
        onChange={({ currentTarget }) => {
          offer([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </label>
  );
}
