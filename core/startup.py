"""Sets up a process for speed: one that classifies or serves, or one that trains."""

import atexit
import gc
import os
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec

# pyogrio, pyarrow and LightGBM import these whenever they are installed, which takes longer
# than classifying a city does.
UNUSED_LIBRARIES: tuple[str, ...] = ("geopandas", "matplotlib", "pandas", "sklearn")
if not os.environ.get("EAVES_S3_URL"):
    UNUSED_LIBRARIES += ("boto3",)  # As rasterio does this one.
THREAD_SETTINGS = {"OMP_WAIT_POLICY": "PASSIVE", "MKL_NUM_THREADS": "1"}
SWITCH_INTERVAL_SECONDS = 0.0005
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


class _Refusal(Loader):
    """Only the import fails. torch asks where these libraries are, and cannot take an error."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in UNUSED_LIBRARIES else None

    def create_module(self, spec: ModuleSpec) -> None:
        raise ModuleNotFoundError(f"{spec.name} is hidden from this process", name=spec.name)

    def exec_module(self, module: object) -> None:
        """Never reached, but Python takes a loader without it for an obsolete one."""


def travel_light() -> None:
    """Call it first: the libraries read these settings as they load."""
    sys.meta_path.insert(0, _Refusal())
    # Our own threads use the cores. The libraries' must not spin on them between calls, and a
    # thread that comes back from a short call must not wait long for the interpreter.
    for name, value in THREAD_SETTINGS.items():
        os.environ.setdefault(name, value)
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    # A city is millions of small objects, none of them in a cycle.
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def take_every_core() -> None:
    """Call it first in a process that trains, to shed what a light parent has handed down."""
    for name, _ in THREAD_SETTINGS.items() & os.environ.items():
        del os.environ[name]
