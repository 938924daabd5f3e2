"""A picture as a query: a silhouette in any two tones, or an outline drawn on paper."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from core.arrays import Floats, Mask
from core.errors import EavesError, LimitError
from retrieval.descriptors.silhouettes import framed
from retrieval.descriptors.tracing import silhouette_in

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tif", ".tiff")
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
MAX_PIXELS = 80_000_000
WORKING_SIZE_PX = 800
MIN_CLEAR_SHARE = 0.02
"""With this much transparency, whatever is opaque is the ink."""
MARGIN_PX = 2


def read_silhouette(path: Path) -> Mask:
    silhouette = silhouette_in(_read_tones(path))
    if silhouette is None:
        raise EavesError(
            f"{path.name} shows no shape. Give a filled silhouette or a closed outline, "
            "on a plain and evenly lit ground."
        )
    return framed(silhouette)


def _read_tones(path: Path) -> Floats:
    """Brightness, the right way up and at the working size."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Pillow's, of a size that we then refuse
            Image.open(path, formats=FORMATS) as picture,
        ):
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            picture.draft(None, (WORKING_SIZE_PX, WORKING_SIZE_PX))
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.has_transparency_data:
                clear = 1 - _resized(picture.convert("RGBA").getchannel("A")) / 255
                if clear.mean() > MIN_CLEAR_SHARE:
                    return np.pad(clear, MARGIN_PX, constant_values=1)
            return _resized(picture)
    except Image.DecompressionBombError as error:
        raise LimitError(
            f"{path.name} has over {MAX_PIXELS // 10**6} megapixels. Save it smaller."
        ) from error
    except FileNotFoundError as error:
        raise EavesError(f"There is no file {path}.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise EavesError(
            f"Cannot read {path.name} as a picture. Save it again as PNG or JPEG."
        ) from error


def _resized(picture: Image.Image) -> Floats:
    scale = WORKING_SIZE_PX / max(picture.size)
    size = [max(round(side * scale), 1) for side in picture.size]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cv2.resize(np.asarray(picture.convert("F")), size, interpolation=method)
