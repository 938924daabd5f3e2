import L from "leaflet";
import { boundsFrom } from "../map/bounds";
import { ZOOMING } from "../map/canvas";
import type { Imagery } from "../state/collections";

export const TILE_PIXELS = 512;
/** Tiles are fetched this far beyond each edge of the map, so that shifted imagery leaves no gap. */
export const MARGIN_SHARE = 0.1;

const WithMargin = L.TileLayer.extend({
  _getTiledPixelBounds(centre: L.LatLng) {
    // @ts-expect-error: Leaflet has no option for a margin.
    return L.TileLayer.prototype._getTiledPixelBounds.call(this, centre).pad(MARGIN_SHARE);
  },
}) as unknown as typeof L.TileLayer;

export const tilesOf = (imagery: Imagery, pane: string) =>
  new WithMargin(imagery.tiles, {
    pane,
    bounds: boundsFrom(imagery.bounds),
    // Leaflet counts its zooms in tiles of 256 pixels.
    tileSize: TILE_PIXELS,
    zoomOffset: -1,
    maxNativeZoom: imagery.max_zoom + 1,
    maxZoom: ZOOMING.maxZoom,
    updateWhenZooming: false,
  });
