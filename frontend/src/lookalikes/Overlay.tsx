type Rings = number[][][];

const MARGIN = 1.1;

const pathOf = (rings: Rings) => rings.map((ring) => `M${ring.join("L")}Z`).join("");

/** A small outline, and over it the query's as a broken line. */
export function Overlay({ rings, query }: { rings: Rings; query?: Rings }) {
  const points = [...rings, ...(query ?? [])].flat();
  const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis] ?? 0)) as [
    number[],
    number[],
  ];
  const [west, east, south, north] = [
    Math.min(...x),
    Math.max(...x),
    Math.min(...y),
    Math.max(...y),
  ];
  const side = MARGIN * Math.max(east - west, north - south);
  const box = [(west + east - side) / 2, -(south + north + side) / 2, side, side];
  return (
    <svg class="lookalike-overlay" viewBox={box.join(" ")} aria-hidden="true">
      <path d={pathOf(rings)} />
      {query && <path class="sought" d={pathOf(query)} />}
    </svg>
  );
}
