import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Problem } from "../shell/controls";
import { type Canvas, createCanvas } from "./canvas";
import type { Scene } from "./style";

interface Props {
  label: string;
  scene: Scene;
  credits: string;
  onReady(canvas: Canvas): void;
}

export function MapCanvas({ label, scene, credits, onReady }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [canvas, setCanvas] = useState<Canvas>();
  const [failed, setFailed] = useState(false);

  useLayoutEffect(() => {
    try {
      const made = createCanvas(element.current as HTMLElement);
      setCanvas(made);
      onReady(made);
      return made.destroy;
    } catch {
      return setFailed(true);
    }
  }, []);
  useEffect(() => void canvas?.show(scene), [canvas, JSON.stringify(scene)]);
  useEffect(() => canvas?.credit(credits), [canvas, credits]);

  return (
    <div class="map-frame">
      <section ref={element} aria-label={label} />
      {failed && (
        <Problem>{t("The map needs WebGL. Turn it on in this browser’s settings.")}</Problem>
      )}
    </div>
  );
}
