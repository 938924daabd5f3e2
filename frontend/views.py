from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from buildings.formats.read import SUFFIXES
from buildings.formats.write import FORMATS
from buildings.labels import TYPES_OF_USE
from buildings.palette import LEGENDS
from buildings.tiles import MAX_ZOOM
from core.api import user_of
from imagery.rasters.bands import LETTERS
from imagery.rasters.files import CLOSED_FORMATS, IMAGE_SUFFIXES, SIDECAR_SUFFIXES


@never_cache
def app(request: HttpRequest) -> HttpResponse:
    """The one page, with what its scripts need to know. `src/config.ts` describes the same."""
    user = user_of(request)
    config = {
        "csrfToken": get_token(request),
        "user": {
            "name": user.get_username(),
            "isAdministrator": user.is_staff,
            "canEdit": user.can_edit,
            "hasPassword": user.has_usable_password(),
            "hasSingleSignOn": SocialAccount.objects.filter(user=user).exists(),
        },
        "legends": {
            field: [
                {"value": value, "label": gettext(label), "colour": colour}
                for value, (label, colour) in classes.items()
            ]
            for field, classes in LEGENDS.items()
        },
        "typesOfUse": TYPES_OF_USE,
        "suffixes": SUFFIXES,
        "imagery": {
            "suffixes": IMAGE_SUFFIXES,
            "sidecars": SIDECAR_SUFFIXES,
            "closed": list(CLOSED_FORMATS),
            "bandLetters": LETTERS,
        },
        "formats": [{"value": value, "label": format.label} for value, format in FORMATS.items()],
        "maxTileZoom": MAX_ZOOM,
        "background": settings.MAP_BACKGROUND,
    }
    return render(request, "app.html", {"config": config})
