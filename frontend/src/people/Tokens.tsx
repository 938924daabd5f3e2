import { KeyRound } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { config } from "../config";
import { moment } from "../format";
import { t } from "../i18n";
import { Button, Problem, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Secret } from "./Secret";

type Token = Schemas["Token"];

const nameOf = (token: Token) => token.name || t("Unnamed token");

export function Tokens({ revision, onChange }: { revision: number; onChange(): void }) {
  const tokens = useAnswer(revision, (signal) => call(api.GET("/api/tokens/", { signal })));
  const [isMaking, setMaking] = useState(false);
  const [key, setKey] = useState("");
  const [revoked, setRevoked] = useState<Token>();
  const revoke = ({ id }: Token) => call(api.DELETE("/api/tokens/{id}/", byId(id))).then(onChange);
  function show(made: string) {
    setKey(made);
    onChange();
  }

  return (
    <section class="card layer" aria-label={t("API tokens")}>
      <header>
        <h2>{t("API tokens")}</h2>
        <Button icon={KeyRound} onClick={() => setMaking(true)}>
          {t("Make a token")}
        </Button>
      </header>
      <Problem>{tokens.error?.message}</Problem>
      {tokens.value?.length === 0 && (
        <p class="empty">
          {t("None yet. Make one to let a script or QGIS use Eaves in your name.")}
        </p>
      )}
      {Boolean(tokens.value?.length) && (
        <table>
          <thead>
            <tr>
              <th>{t("Token")}</th>
              <th>{t("Rights")}</th>
              <th>{t("Last used")}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {tokens.value?.map((token) => (
              <tr key={token.id}>
                <td>
                  <strong>{nameOf(token)}</strong>
                  <small>{t("Made {created}", { created: moment(token.created) })}</small>
                </td>
                <td>
                  {token.read_only
                    ? t("Reads as {user}", { user: token.user })
                    : t("Acts as {user}", { user: token.user })}
                </td>
                <td>{token.last_used ? moment(token.last_used) : t("Never")}</td>
                <td>
                  <div class="buttons">
                    <Button
                      aria-label={t("Revoke {token}", { token: nameOf(token) })}
                      onClick={() => setRevoked(token)}
                    >
                      {t("Revoke")}
                    </Button>
                  </div>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {isMaking && <TokenDialog onMade={show} onClose={() => setMaking(false)} />}
      {key && !isMaking && (
        <Secret
          title={t("Copy your token now")}
          label={t("Your token")}
          value={key}
          hint={t("It is never shown again. Send it as “Authorization: Token …”.")}
          onClose={() => setKey("")}
        />
      )}
      {revoked && (
        <Dialog
          title={t("Revoke {token}?", { token: nameOf(revoked) })}
          onClose={() => setRevoked(undefined)}
          action={{ label: t("Revoke"), run: () => revoke(revoked) }}
        >
          <p>{t("Whatever uses it is refused from now on. This cannot be undone.")}</p>
        </Dialog>
      )}
    </section>
  );
}

function TokenDialog({ onMade, onClose }: { onMade(key: string): void; onClose(): void }) {
  const [name, setName] = useState("");
  const [readOnly, setReadOnly] = useState(true);
  const body = { name, read_only: readOnly };
  const run = () => call(api.POST("/api/tokens/", { body })).then(({ key }) => onMade(key));
  return (
    <Dialog
      title={t("Make a token")}
      onClose={onClose}
      action={{ label: t("Make it"), run, disabled: !name.trim() }}
    >
      <Text
        label={t("What it is for")}
        placeholder={t("QGIS on my laptop")}
        value={name}
        onChange={setName}
      />
      <label class="tick">
        <input type="checkbox" checked={readOnly} onChange={() => setReadOnly(!readOnly)} />
        {t("Read-only")}
      </label>
      <p class="muted">
        {readOnly
          ? t("It can look and download, and may be part of a tile’s address.")
          : t("It can do all that {name} can. Keep it like a password.", {
              name: config.user.name,
            })}
      </p>
    </Dialog>
  );
}
