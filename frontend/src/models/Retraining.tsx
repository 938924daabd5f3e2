import { GraduationCap } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t, tn } from "../i18n";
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
          <strong>{t("Teach it your city")}</strong>
          <p>
            {enough
              ? t(
                  "Retraining learns from {uses} and {corrections}, and tests the new version. Nothing changes until an administrator switches to it.",
                  {
                    uses: tn(
                      "{count} recorded use",
                      "{count} recorded uses",
                      homes + others - total("corrected"),
                    ),
                    corrections: tn(
                      "{count} correction",
                      "{count} corrections",
                      total("corrected"),
                    ),
                  },
                )
              : t(
                  "Retraining needs at least {needed} residential and {needed} other buildings whose use is recorded or corrected. So far there are {homes} and {others}.",
                  { needed: value.needed, homes: count(homes), others: count(others) },
                )}{" "}
            {layers.value.length > 0 ? (
              <Link href="/review/">{t("Add uses under Review")}</Link>
            ) : (
              <Link href="/data/">{t("Load buildings under Data")}</Link>
            )}
          </p>
        </div>
        <Button
          class="primary"
          icon={GraduationCap}
          disabled={!enough || isRunning("retrain_use")}
          onClick={() => attempt(retrain)}
        >
          {t("Retrain")}
        </Button>
      </div>
      <Problem>{last?.error}</Problem>
      {value.layers.length > 1 && (
        <details>
          <summary>
            {t("Layers to learn from: {chosen} of {total}", {
              chosen: chosen.length,
              total: value.layers.length,
            })}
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
                  {t("{homes} residential, {others} other", {
                    homes: count(layer.residential),
                    others: count(layer.others),
                  })}
                </small>
              </label>
            ))}
          </div>
        </details>
      )}
    </div>
  );
}
