import {
  Boxes,
  Brain,
  ChartBar,
  CircleUser,
  Database,
  ListChecks,
  Map as MapIcon,
} from "lucide-preact";
import { config } from "../config";
import { t } from "../i18n";
import { currentLayer } from "../state/layers";
import { lastMap, layerId, page } from "../state/route";
import { Link } from "./Link";

const PAGES = [
  { href: "/", label: t("Map"), Icon: MapIcon },
  { href: "/summary/", label: t("Summary"), Icon: ChartBar },
  { href: "/review/", label: t("Review"), Icon: ListChecks },
  { href: "/data/", label: t("Data"), Icon: Database },
  { href: "/library/", label: t("3D library"), Icon: Boxes },
  { href: "/models/", label: t("Models"), Icon: Brain },
];

/** The map is as it was left, and the other pages about a layer stay with the present one. */
function addressOf(href: string): string {
  if (href === "/") return lastMap.value;
  const layer = ["/summary/", "/review/"].includes(href) && layerId.value && currentLayer.value;
  return layer ? `${href}?layer=${layer.id}` : href;
}

export function Header() {
  const { user } = config;
  const hasOwnPassword = user.hasPassword || !user.hasSingleSignOn;
  return (
    <header class="top">
      <Link href="/" class="brand">
        <img src="/static/logo.svg" alt="" />
        Eaves
      </Link>
      <nav aria-label={t("Pages")}>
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
      {hasOwnPassword && !user.hasPassword && (
        <a class="nudge" href="/password/">
          {t("Choose a password")}
        </a>
      )}
      <span class="for-viewers role-badge">{t("View only")}</span>
      <button type="button" class="account" popovertarget="account-menu">
        <CircleUser size={18} aria-hidden />
        {user.name}
      </button>
      <div id="account-menu" class="menu" popover="auto">
        {hasOwnPassword && <a href="/password/">{t("Password")}</a>}
        <a href="/people/">{user.isAdministrator ? t("People and tokens") : t("API tokens")}</a>
        <a href="/api/docs/">{t("API reference")}</a>
        <form method="post" action="/sign-out/">
          <input type="hidden" name="csrfmiddlewaretoken" value={config.csrfToken} />
          <button type="submit">{t("Sign out")}</button>
        </form>
      </div>
    </header>
  );
}
