"""Write one archive that installs or upgrades Eaves with no network and no root.

It holds Python, the database server and every library, as the packages that ./run chose.
"""

import shutil
import subprocess
import sys
import tarfile
from argparse import ArgumentParser, Namespace
from hashlib import file_digest
from http.client import HTTPException
from importlib.metadata import version
from pathlib import Path
from sysconfig import get_path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from core.errors import EavesError
from core.outputs import staged
from eaves.paths import IS_CHECKOUT, ROOT
from eaves.terminal import say

LOCK = ROOT / "pixi.lock"
TIMEOUT_SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=ROOT / "dist", help="a folder (default: dist)"
    )


def run(args: Namespace) -> None:
    if not (IS_CHECKOUT and LOCK.is_file()):
        raise EavesError("A bundle is made from the source. Run ./run bundle in a clone.")
    name = f"eaves-{version('eaves')}-linux-64"
    # Plain tar, since the packages are compressed already.
    with staged(args.output) as scratch, TemporaryDirectory(dir=scratch) as work:
        _gather(Path(work, name))
        with tarfile.open(scratch / f"{name}.tar", "w") as archive:
            archive.add(Path(work, name), name, filter=_for_anyone)
    print(args.output / f"{name}.tar")


def _gather(folder: Path) -> None:
    shutil.copytree(ROOT / "deploy", folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copy(ROOT / "LICENSE", folder)
    packages = folder / "packages"
    say("Downloading Python and the database server.")
    _download(_locked("bundle", "conda"), packages / "python")
    _download(_locked("db", "conda"), packages / "db")
    say("Downloading the libraries, and building Eaves.")
    _build_wheels(_locked("bundle", "pypi"), packages / "wheels")
    shutil.copy(Path(sys.prefix, "bin", "micromamba"), packages)
    # As ./run lends it: without its compiled part, which is for another Python.
    unused = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(Path(get_path("purelib"), "detectron2"), packages / "detectron2", ignore=unused)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    sums = "".join(f"{_digest(path)}  {path.relative_to(folder)}\n" for path in files)
    (folder / "SHA256SUMS").write_text(sums)


def _locked(environment: str, kind: str) -> dict[str, str]:
    """The SHA-256 of an environment's `conda` or `pypi` downloads, by address."""
    import yaml

    lock = yaml.safe_load(LOCK.read_text())
    chosen = {each.get(kind) for each in lock["environments"][environment]["packages"]["linux-64"]}
    downloads = (each for each in lock["packages"] if kind in each and "sha256" in each)
    return {each[kind]: each["sha256"] for each in downloads if each[kind] in chosen}


def _download(digests: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True)
    for url, digest in digests.items():
        path = folder / url.rpartition("/")[2]
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException) as error:
            raise EavesError(f"Cannot download {url}: {error}.") from error
        if _digest(path) != digest:
            raise EavesError(f"{url} came with the wrong checksum.")


def _build_wheels(digests: dict[str, str], folder: Path) -> None:
    """Eaves' own, and the libraries', a few of which come only as source."""
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", f"--wheel-dir={folder}"]
    libraries = [f"{url}#sha256={digest}" for url, digest in digests.items()]
    if subprocess.run([*pip, *libraries, ROOT], stdout=sys.stderr).returncode:
        raise EavesError("The bundle was not made. The lines above say why.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _for_anyone(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Whoever unpacks it can read it, and learns nothing of the account that made it."""
    mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry.replace(mode=mode, uid=0, gid=0, uname="", gname="", deep=False)
