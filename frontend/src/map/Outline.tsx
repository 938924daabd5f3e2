import type { MultiPolygon, Polygon } from "geojson";
import { count } from "../format";
import { t } from "../i18n";
import { METRES_PER_DEGREE } from "./bounds";

const [WIDTH, HEIGHT, MARGIN] = [300, 150, 14];

export type Footprint = Polygon | MultiPolygon;

interface Props {
  geometry: Footprint;
  colour: string;
  /** A second outline, drawn dashed, which the picture takes in too. */
  other?: Footprint | null;
}

const ringsOf = (footprint: Footprint) =>
  footprint.type === "Polygon" ? footprint.coordinates : footprint.coordinates.flat();

/** A footprint with north up, beside a scale bar. */
export function Outline({ geometry, colour, other }: Props) {
  const own = ringsOf(geometry);
  const rings = other ? [...own, ...ringsOf(other)] : own;
  const [lng0 = 0, lat0 = 0] = rings[0]?.[0] ?? [];
  const narrowing = Math.cos((lat0 * Math.PI) / 180);
  const metres = rings.map((ring) =>
    ring.map(([lng = 0, lat = 0]) => ({
      x: (lng - lng0) * narrowing * METRES_PER_DEGREE,
      y: (lat0 - lat) * METRES_PER_DEGREE,
    })),
  );
  const x = span(metres.flat().map((point) => point.x));
  const y = span(metres.flat().map((point) => point.y));
  const scale = Math.min((WIDTH - 8 * MARGIN) / x.length, (HEIGHT - 2 * MARGIN) / y.length);
  const place = (point: { x: number; y: number }) =>
    `${WIDTH / 2 + (point.x - x.middle) * scale},${HEIGHT / 2 + (point.y - y.middle) * scale}`;
  const paths = metres.map((ring) => `M${ring.map(place).join("L")}Z`);
  const bar = [1000, 500, 200, 100, 50, 20, 10, 5, 2].find((each) => each * scale < 48) ?? 1;

  return (
    <svg
      class="outline"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={t("The outline")}
    >
      <path d={paths.slice(0, own.length).join("")} fill={colour} />
      {other && <path class="other-outline" d={paths.slice(own.length).join("")} />}
      <path class="bar" d={`M8,${HEIGHT - 12}v4h${bar * scale}v-4`} />
      <text x={8} y={HEIGHT - 17}>
        {t("{number} m", { number: count(bar) })}
      </text>
    </svg>
  );
}

function span(values: number[]) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return { middle: (low + high) / 2, length: high - low };
}
