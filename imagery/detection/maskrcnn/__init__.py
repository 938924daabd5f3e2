"""The `maskrcnn` detector: Mask R-CNN on detectron2, after Šanca, Oštir and Mangafić (2021).

Unlike the other methods it needs torch to detect, so this is imported only when it is asked for.
"""

from importlib.util import find_spec

from core.errors import EavesError

if missing := [name for name in ("torch", "timm", "detectron2") if not find_spec(name)]:
    raise EavesError(
        f"Mask R-CNN needs {' and '.join(missing)}. Install Eaves with its `train` extra, and "
        "detectron2 with `pip install "
        "--no-build-isolation git+https://github.com/facebookresearch/detectron2`."
    )
