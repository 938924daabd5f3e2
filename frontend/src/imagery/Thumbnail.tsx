import L from "leaflet";
import { t } from "../i18n";
import { boundsFrom } from "../map/bounds";
import type { Imagery } from "../state/collections";

/** The whole collection, from the few map tiles that cover it. Lengths are in tiles. */
export function Thumbnail({ imagery: { tiles, bounds, max_zoom } }: { imagery: Imagery }) {
  const box = boundsFrom(bounds);
  const crs = L.CRS.EPSG3857;
  const inWorld = (place: L.LatLng) => crs.latLngToPoint(place, 0).divideBy(crs.scale(0));
  const [start, end] = [inWorld(box.getNorthWest()), inWorld(box.getSouthEast())];
  const size = end.subtract(start);
  const z = Math.max(0, Math.min(max_zoom, Math.floor(-Math.log2(Math.max(size.x, size.y)))));
  const [from, to] = [start.multiplyBy(2 ** z), end.multiplyBy(2 ** z)];
  const span = (axis: "x" | "y") => new Set([Math.floor(from[axis]), Math.floor(to[axis])]);
  return (
    <svg viewBox={`0 0 ${to.x - from.x} ${to.y - from.y}`} role="img" aria-label={t("Thumbnail")}>
      {[...span("y")].flatMap((y) =>
        [...span("x")].map((x) => (
          <image
            key={`${x} ${y}`}
            href={L.Util.template(tiles, { z, x, y })}
            x={x - from.x}
            y={y - from.y}
            width={1}
            height={1}
          />
        )),
      )}
    </svg>
  );
}
