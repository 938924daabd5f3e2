/** The panels that take the place of the map's legend, while a model is trained or tried there. */

import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { useDetectors } from "../imagery/detectors";
import type { Canvas } from "../map/canvas";
import { titleOf } from "../models/versions";
import { IconButton, Problem } from "../shell/controls";
import type { Imagery } from "../state/collections";
import { addressWith, go, parameter } from "../state/route";
import { MaskPreview } from "./MaskPreview";

export const previewedVersion = parameter("preview");

export function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  // The link that opened it has gone, so the keyboard goes on from here.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  const close = () => go(addressWith({ patches: null, preview: null }));
  return (
    <aside class="panel left training-panel" aria-label={title}>
      <header>
        <h2 ref={heading} tabIndex={-1}>
          {title}
        </h2>
        <IconButton label={t("Close")} icon={X} onClick={close} />
      </header>
      {children}
    </aside>
  );
}

export function PreviewPanel({ imagery, canvas }: { imagery: Imagery; canvas?: Canvas }) {
  const version = Number(previewedVersion.value);
  const { value, error } = useDetectors();
  const detector = value?.find((each) => each.version === version)?.id;
  return (
    <Panel
      title={t("{version} on {imagery}", { version: titleOf(version), imagery: imagery.name })}
    >
      {detector && canvas ? (
        <MaskPreview version={version} detector={detector} imagery={imagery} canvas={canvas} />
      ) : (
        <section>
          <Problem>
            {error?.message ?? (value && !detector && t("There is no such detector."))}
          </Problem>
        </section>
      )}
    </Panel>
  );
}
