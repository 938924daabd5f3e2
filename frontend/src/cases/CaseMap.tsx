import L from "leaflet";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { tilesOf } from "../imagery/tiles";
import { type Canvas, ZOOMING } from "../map/canvas";
import type { Footprint } from "../map/Outline";
import { dated, type Imagery, imageryWithId } from "../state/collections";
import { linedUp, viewOf } from "./framing";
import { addPane, LOOKS, moveShape, shapeOf } from "./outlines";
import { RegisterMap } from "./RegisterMap";
import type { CaseDetail, Comparison, Offset } from "./words";

const NO_OFFSET: Offset = { east_m: 0, north_m: 0 };

export interface Sight {
  outlines: boolean;
  /** Whether the imagery is moved by the offset, to lie under the register's outlines. */
  linedUp: boolean;
  earlier: boolean;
}

interface Props {
  comparison: Comparison;
  shown?: CaseDetail;
  /** The outline that accepting would use, unless the editor is drawing it. */
  proposed?: Footprint;
  sight: Sight;
  canvas?: Canvas;
  onReady(canvas: Canvas): void;
}

/** One case over its imagery, beside the earlier imagery if there is some. */
export function CaseMap({ comparison, shown, proposed, sight, canvas, onReady }: Props) {
  const map = canvas?.map;
  const imagery = imageryWithId(comparison.collection);
  const earlier = sight.earlier ? imageryWithId(shown?.earlier_collection) : undefined;
  const { east_m, north_m } = sight.linedUp && shown ? shown : NO_OFFSET;
  const offset = { east_m, north_m };
  const register = (shown?.footprint ?? undefined) as Footprint | undefined;
  const roof = (shown?.roof ?? undefined) as Footprint | undefined;

  useLayoutEffect(() => {
    if (!map || !shown) return;
    const { centre, zoom } = viewOf(map.invalidateSize({ pan: false }), shown);
    map.setView(centre, zoom, { animate: false });
  }, [map, shown?.id, Boolean(earlier)]);
  useShiftedImagery(map, offset);
  useLayers(map, sight.outlines && [roof, register, proposed, offset], () => [
    roof && moveShape(shapeOf(roof, LOOKS.roof), (place) => linedUp(place, offset)),
    register && shapeOf(register, LOOKS.register),
    proposed && shapeOf(proposed, LOOKS.proposed),
  ]);

  return (
    <div class="case-maps">
      {map && earlier && (
        <EarlierMap
          leader={map}
          imagery={earlier}
          outline={sight.outlines ? register : undefined}
        />
      )}
      <div class="case-map">
        <RegisterMap
          comparison={comparison}
          earlier={earlier}
          bare={!sight.outlines}
          onReady={onReady}
        />
        <div class="map-caption">
          {imagery && <p>{dated(imagery)}</p>}
          {sight.outlines && (
            <ul aria-label={t("Outlines")}>
              {register && <Line look={LOOKS.register}>{t("Register")}</Line>}
              {roof && <Line look={LOOKS.roof}>{t("Detected roof")}</Line>}
              {proposed && <Line look={LOOKS.proposed}>{t("Proposed")}</Line>}
            </ul>
          )}
        </div>
      </div>
    </div>
  );
}

function Line({ look, children }: { look: L.PathOptions; children: string }) {
  return (
    <li>
      <svg width={24} height={6} aria-hidden="true">
        <path
          d="M1 3H23"
          stroke={look.color}
          stroke-width={look.weight}
          stroke-dasharray={look.dashArray?.toString()}
          stroke-linecap="round"
        />
      </svg>
      {children}
    </li>
  );
}

/** It moves with the map of the present imagery, and moves that in turn. */
function EarlierMap(props: { leader: L.Map; imagery: Imagery; outline?: Footprint }) {
  const { leader, imagery, outline } = props;
  const element = useRef<HTMLElement>(null);
  const [own, setOwn] = useState<L.Map>();
  useLayoutEffect(() => {
    const bare = { zoomControl: false, attributionControl: false, keyboard: false };
    const map = L.map(element.current as HTMLElement, { ...ZOOMING, ...bare });
    addPane(map);
    let isFollowing = false;
    const follows = (from: L.Map, to: L.Map) => () => {
      if (isFollowing) return;
      isFollowing = true;
      to.invalidateSize({ pan: false }).setView(from.getCenter(), from.getZoom(), {
        animate: false,
      });
      isFollowing = false;
    };
    const follow = follows(leader, map);
    follow();
    leader.on("move resize", follow);
    setOwn(map.on("move", follows(map, leader)));
    return () => {
      leader.off("move resize", follow);
      map.remove();
    };
  }, [leader]);
  useLayers(own, imagery.tiles, () => [tilesOf(imagery, "tilePane")]);
  useLayers(own, [outline], () => [outline && shapeOf(outline, LOOKS.register)]);
  return (
    <div class="case-map map-frame">
      <section ref={element} aria-label={t("Earlier imagery")} />
      <p class="map-caption">{t("Earlier: {imagery}", { imagery: dated(imagery) })}</p>
    </div>
  );
}

/** They are made again when `key` changes, and taken off while it is false. */
function useLayers(map: L.Map | undefined, key: unknown, make: () => (L.Layer | undefined)[]) {
  useLayoutEffect(() => {
    if (!map || !key) return;
    const layers = L.layerGroup(make().filter((layer) => layer !== undefined)).addTo(map);
    return () => void layers.remove();
  }, [map, JSON.stringify(key)]);
}

/** With the imagery moved, and not the outlines, what is traced on it fits the register. */
function useShiftedImagery(map: L.Map | undefined, offset: Offset) {
  useLayoutEffect(() => {
    if (!map) return;
    const shift = () => {
      const middle = map.getCenter();
      const { x, y } = map.project(linedUp(middle, offset)).subtract(map.project(middle));
      (map.getPane("imagery") as HTMLElement).style.translate = `${x}px ${y}px`;
    };
    shift();
    map.on("zoom viewreset", shift);
    return () => void map.off("zoom viewreset", shift);
  }, [map, offset.east_m, offset.north_m]);
}
