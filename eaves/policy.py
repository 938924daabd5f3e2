"""The content security policy: a page runs only our scripts, and talks only to us."""

import re
from urllib.parse import urlsplit

from django.utils.csp import CSP


def content_security_policy(background_url: str) -> dict[str, list[str]]:
    return {
        "default-src": [CSP.SELF],
        "img-src": [CSP.SELF, "data:", "blob:", *_hosts_of(background_url)],
        "object-src": [CSP.NONE],
        "frame-src": [CSP.NONE],
        "base-uri": [CSP.NONE],
        "form-action": [CSP.SELF],
        "frame-ancestors": [CSP.NONE],
    }


def _hosts_of(template: str) -> list[str]:
    """Leaflet puts a, b or c for `{s}`."""
    url = urlsplit(template)
    if not (host := re.sub(r".*@", "", url.netloc)):
        return []
    origin = f"{url.scheme}://{host}" if url.scheme else host
    return sorted({origin.replace("{s}", letter) for letter in "abc"})
