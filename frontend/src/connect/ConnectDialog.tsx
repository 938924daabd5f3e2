import { KeyRound, Plug } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, call, type Layer } from "../api/client";
import { config } from "../config";
import { useAction } from "../corrections/useAction";
import { rich, t } from "../i18n";
import { CopyField } from "../shell/CopyField";
import { Button, Problem, Tabs } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Link } from "../shell/Link";
import type { Imagery } from "../state/collections";
import { imageryRecipes, layerRecipes, PROGRAMS, type Program, type Recipes } from "./recipes";

const TITLE = t("Use in QGIS or ArcGIS");
const MAX_TOKEN_NAME_LENGTH = 100;

export const ConnectButton = ({ onClick }: { onClick(): void }) => (
  <Button icon={Plug} onClick={onClick}>
    {TITLE}
  </Button>
);

export const ConnectLayer = ({ layer, onClose }: { layer: Layer; onClose(): void }) => (
  <Connect name={layer.name} recipes={(key) => layerRecipes(layer, key)} onClose={onClose} />
);

export const ConnectImagery = ({ imagery, onClose }: { imagery: Imagery; onClose(): void }) => (
  <Connect name={imagery.name} recipes={(key) => imageryRecipes(imagery, key)} onClose={onClose} />
);

interface Props {
  name: string;
  recipes(key: string): Recipes;
  onClose(): void;
}

function Connect({ name, recipes, onClose }: Props) {
  const [key, setKey] = useState("");
  const { run, error } = useAction();
  const [program, setProgram] = useState<Program>("QGIS");
  const addresses = useRef<HTMLDivElement>(null);
  // The button that had the focus is gone by then.
  useLayoutEffect(() => addresses.current?.querySelector("input")?.focus(), [key]);
  async function makeToken() {
    const named = [...`${PROGRAMS[program]}: ${name}`].slice(0, MAX_TOKEN_NAME_LENGTH).join("");
    const token = await call(api.POST("/api/tokens/", { body: { name: named, read_only: true } }));
    setKey(token.key);
  }

  return (
    <Dialog title={TITLE} onClose={onClose}>
      <p>
        {rich("Show {name} live in another program, with no download to keep up to date.", {
          name: <strong>{name}</strong>,
        })}
      </p>
      <Tabs
        label={t("Program")}
        value={program}
        options={Object.entries(PROGRAMS).map(([value, label]) => ({ value, label }))}
        onChange={(chosen) => setProgram(chosen as Program)}
      />
      <div class="stack" ref={addresses}>
        {key ? (
          recipes(key)[program].map(({ title, steps, values }) => (
            <section key={title} class="recipe">
              <h3>{title}</h3>
              <p>{steps}</p>
              {Object.entries(values).map(([label, value]) => (
                <CopyField key={label} label={label} value={value} />
              ))}
            </section>
          ))
        ) : (
          <>
            <Button class="primary" icon={KeyRound} onClick={() => run(makeToken)}>
              {t("Make a token and show the addresses")}
            </Button>
            <Problem>{error}</Problem>
          </>
        )}
      </div>
      <p class="muted">
        {rich(
          "The token is part of each address, and is not shown again. Whoever has it, or a project file with it, can see all that {user} can, and change nothing. Revoke it on {thePageOfTokens}.",
          {
            user: config.user.name,
            thePageOfTokens: <Link href="/people/">{t("the page of tokens")}</Link>,
          },
        )}
      </p>
    </Dialog>
  );
}
