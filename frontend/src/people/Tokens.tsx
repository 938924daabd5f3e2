import { KeyRound } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { config } from "../config";
import { moment } from "../format";
import { Button, Problem, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Secret } from "./Secret";

type Token = Schemas["Token"];

const nameOf = (token: Token) => token.name || "Unnamed token";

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
    <section class="card layer" aria-label="API tokens">
      <header>
        <h2>API tokens</h2>
        <Button icon={KeyRound} onClick={() => setMaking(true)}>
          Make a token
        </Button>
      </header>
      <Problem>{tokens.error?.message}</Problem>
      {tokens.value?.length === 0 && (
        <p class="empty">None yet. Make one to let a script or QGIS use Eaves in your name.</p>
      )}
      {Boolean(tokens.value?.length) && (
        <table>
          <thead>
            <tr>
              <th>Token</th>
              <th>Rights</th>
              <th>Last used</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {tokens.value?.map((token) => (
              <tr key={token.id}>
                <td>
                  <strong>{nameOf(token)}</strong>
                  <small>Made {moment(token.created)}</small>
                </td>
                <td>{token.read_only ? `Reads as ${token.user}` : `Acts as ${token.user}`}</td>
                <td>{token.last_used ? moment(token.last_used) : "Never"}</td>
                <td>
                  <div class="buttons">
                    <Button
                      aria-label={`Revoke ${nameOf(token)}`}
                      onClick={() => setRevoked(token)}
                    >
                      Revoke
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
          title="Copy your token now"
          label="Your token"
          value={key}
          hint="It is never shown again. Send it as “Authorization: Token …”."
          onClose={() => setKey("")}
        />
      )}
      {revoked && (
        <Dialog
          title={`Revoke ${nameOf(revoked)}?`}
          onClose={() => setRevoked(undefined)}
          action={{ label: "Revoke", run: () => revoke(revoked) }}
        >
          <p>Whatever uses it is refused from now on. This cannot be undone.</p>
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
      title="Make a token"
      onClose={onClose}
      action={{ label: "Make it", run, disabled: !name.trim() }}
    >
      <Text
        label="What it is for"
        placeholder="QGIS on my laptop"
        value={name}
        onChange={setName}
      />
      <label class="tick">
        <input type="checkbox" checked={readOnly} onChange={() => setReadOnly(!readOnly)} />
        Read-only
      </label>
      <p class="muted">
        {readOnly
          ? "It can look and download, and may be part of a tile’s address."
          : `It can do all that ${config.user.name} can. Keep it like a password.`}
      </p>
    </Dialog>
  );
}
