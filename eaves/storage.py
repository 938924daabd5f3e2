"""Where the stored files are: in the data folder or, with `EAVES_S3_URL`, in a bucket."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from core.errors import EavesError

# Not Amazon's own names, under which GDAL would find the keys too.
VARIABLES = {
    "endpoint_url": "EAVES_S3_ENDPOINT",
    "region_name": "EAVES_S3_REGION",
    "access_key": "EAVES_S3_ACCESS_KEY",
    "secret_key": "EAVES_S3_SECRET_KEY",
    "verify": "EAVES_S3_CA_FILE",
}


def storage() -> dict[str, Any]:
    """The default entry of Django's `STORAGES`."""
    if not (url := os.environ.get("EAVES_S3_URL")):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    place = urlsplit(url)
    if place.scheme != "s3" or not place.netloc:
        raise EavesError(
            "EAVES_S3_URL must look like s3://BUCKET or s3://BUCKET/FOLDER. "
            "The server's address goes in EAVES_S3_ENDPOINT."
        )
    if not find_spec("storages"):
        raise EavesError("EAVES_S3_URL needs django-storages. Install Eaves with its `s3` extra.")
    options = {option: value for option, name in VARIABLES.items() if (value := os.getenv(name))}
    if authority := options.get("verify"):
        os.environ["GDAL_CURL_CA_BUNDLE"] = authority
    options |= {"bucket_name": place.netloc, "location": place.path.strip("/")}
    return {"BACKEND": "core.storage.s3.Bucket", "OPTIONS": options}
