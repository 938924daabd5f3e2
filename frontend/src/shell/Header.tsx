import {
  Boxes,
  Brain,
  ChartBar,
  CircleUser,
  Database,
  ListChecks,
  Map as MapIcon,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { api, call } from "../api/client";
import { config } from "../config";
import { currentLayer } from "../state/layers";
import { lastMap, layerId, page } from "../state/route";
import { Button, Field, Problem } from "./controls";
import { Dialog } from "./Dialog";
import { Link } from "./Link";

const PAGES = [
  { href: "/", label: "Map", Icon: MapIcon },
  { href: "/summary/", label: "Summary", Icon: ChartBar },
  { href: "/review/", label: "Review", Icon: ListChecks },
  { href: "/data/", label: "Data", Icon: Database },
  { href: "/library/", label: "3D library", Icon: Boxes },
  { href: "/models/", label: "Models", Icon: Brain },
];

/** The map is as it was left, and the other pages about a layer stay with the present one. */
function addressOf(href: string): string {
  if (href === "/") return lastMap.value;
  const layer = ["/summary/", "/review/"].includes(href) && layerId.value && currentLayer.value;
  return layer ? `${href}?layer=${layer.id}` : href;
}

export function Header() {
  const { user } = config;
  const [showToken, setShowToken] = useState(false);
  return (
    <header class="top">
      <Link href="/" class="brand">
        <img src="/static/logo.svg" alt="" />
        Eaves
      </Link>
      <nav aria-label="Pages">
        {PAGES.map(({ href, label, Icon }) => (
          <Link
            key={href}
            href={addressOf(href)}
            title={label}
            aria-current={page.value === href ? "page" : undefined}
          >
            <Icon size={16} aria-hidden />
            {label}
          </Link>
        ))}
      </nav>
      {!user.hasPassword && (
        <a class="nudge" href="/password/">
          Choose a password
        </a>
      )}
      <button type="button" class="account" popovertarget="account-menu">
        <CircleUser size={18} aria-hidden />
        {user.name}
      </button>
      <div id="account-menu" class="menu" popover="auto">
        <a href="/password/">Password</a>
        {user.isAdministrator && <a href="/admin/core/user/">Users</a>}
        <button type="button" onClick={() => setShowToken(true)}>
          API token
        </button>
        <a href="/api/docs/">API reference</a>
        <form method="post" action="/sign-out/">
          <input type="hidden" name="csrfmiddlewaretoken" value={config.csrfToken} />
          <button type="submit">Sign out</button>
        </form>
      </div>
      {showToken && <TokenDialog onClose={() => setShowToken(false)} />}
    </header>
  );
}

function TokenDialog({ onClose }: { onClose(): void }) {
  const [key, setKey] = useState("");
  const [error, setError] = useState("");
  const make = () =>
    call(api.POST("/api/tokens/")).then(
      (token) => setKey(token.key),
      (failure) => setError(failure.message),
    );
  return (
    <Dialog title="API token" onClose={onClose}>
      <p>A token lets a script act as you. Making one stops your previous token from working.</p>
      {key ? (
        <Field label="Your token" hint="Copy it now. Send it as “Authorization: Token …”.">
          <input
            type="text"
            readOnly
            value={key}
            onFocus={(event) => event.currentTarget.select()}
          />
        </Field>
      ) : (
        <Button class="primary" onClick={make}>
          Make a token
        </Button>
      )}
      <Problem>{error}</Problem>
    </Dialog>
  );
}
