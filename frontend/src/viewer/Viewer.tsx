import { Rotate3d } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { IconButton, Problem } from "../shell/controls";
import { HOME, type Orbit, useOrbit } from "./orbit";
import type { Stage } from "./stage";

const NO_WEBGL = t("The 3D view needs WebGL. Turn it on in this browser’s settings.");
const HELP = t("Drag or use the arrows to turn it. Scroll or press + and − to zoom.");

interface Props {
  name: string;
  /** The address of a display GLB. */
  glb: string;
  orbit?: Orbit;
}

export function Viewer({ name, glb, orbit: shared }: Props) {
  const own = useOrbit();
  const orbit = shared ?? own;
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useRef<Stage>(undefined);
  useEffect(() => () => stage.current?.destroy(), []);

  const { loading, error } = useAnswer(glb, async (signal) => {
    const { createStage } = await import("./stage");
    signal.throwIfAborted();
    try {
      stage.current ??= createStage(canvas.current as HTMLCanvasElement, orbit);
    } catch {
      throw new Error(NO_WEBGL);
    }
    await stage.current.show(glb, signal);
  });
  const goHome = () => {
    orbit.value = HOME;
  };

  return (
    <div class="viewer">
      <canvas
        ref={canvas}
        hidden={Boolean(error)}
        tabIndex={0}
        aria-label={t("{name} in 3D", { name })}
        title={HELP}
        aria-busy={loading}
      />
      <Problem>{error?.message}</Problem>
      {orbit.value !== HOME && (
        <IconButton label={t("Reset the view")} icon={Rotate3d} onClick={goHome} />
      )}
    </div>
  );
}
