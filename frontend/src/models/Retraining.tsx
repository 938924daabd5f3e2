import { GraduationCap } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count, counted } from "../format";
import { Button, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { jobs } from "../state/jobs";
import { layers } from "../state/layers";
import { attempt } from "../state/notices";
import { isRunning, openNewestAfter } from "./versions";

type Known = Schemas["KnownLayer"];

export function Retraining() {
  const { value, error } = useAnswer(
    layers.value.map(({ id, revision }) => [id, revision]),
    (signal) => call(api.GET("/api/retraining/known/", { signal })),
  );
  const [leftOut, setLeftOut] = useState<number[]>([]);
  if (!value) return <Problem>{error?.message}</Problem>;

  const chosen = value.layers.filter(({ id }) => !leftOut.includes(id));
  const total = (field: "residential" | "others" | "corrected") =>
    chosen.reduce((sum, layer) => sum + layer[field], 0);
  const [homes, others] = [total("residential"), total("others")];
  const enough = Math.min(homes, others) >= value.needed;
  const last = Object.values(jobs.value).findLast(({ kind }) => kind === "retrain_use");
  const toggle = ({ id }: Known) =>
    setLeftOut(leftOut.includes(id) ? leftOut.filter((other) => other !== id) : [...leftOut, id]);

  async function retrain() {
    const body = { layers: chosen.map(({ id }) => id) };
    openNewestAfter(await call(api.POST("/api/retraining/", { body })));
  }

  return (
    <div class="card layer for-editors">
      <div class="version-offer">
        <div>
          <strong>Teach it your city</strong>
          <p>
            {enough
              ? `Retraining learns from ${counted(homes + others - total("corrected"), "recorded use")} and ${counted(total("corrected"), "correction")}, and tests the new version. Nothing changes until an administrator switches to it.`
              : `Retraining needs at least ${value.needed} residential and ${value.needed} other buildings whose use is recorded or corrected. So far there are ${count(homes)} and ${count(others)}.`}{" "}
            {layers.value.length > 0 ? (
              <Link href="/review/">Add uses under Review</Link>
            ) : (
              <Link href="/data/">Load buildings under Data</Link>
            )}
          </p>
        </div>
        <Button
          class="primary"
          icon={GraduationCap}
          disabled={!enough || isRunning("retrain_use")}
          onClick={() => attempt(retrain)}
        >
          Retrain
        </Button>
      </div>
      <Problem>{last?.error}</Problem>
      {value.layers.length > 1 && (
        <details>
          <summary>
            Layers to learn from: {chosen.length} of {value.layers.length}
          </summary>
          <div class="options">
            {value.layers.map((layer) => (
              <label key={layer.id}>
                <input
                  type="checkbox"
                  checked={chosen.includes(layer)}
                  onChange={() => toggle(layer)}
                />
                {layer.name}
                <small>
                  {count(layer.residential)} residential, {count(layer.others)} other
                </small>
              </label>
            ))}
          </div>
        </details>
      )}
    </div>
  );
}
