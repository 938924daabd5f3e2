"""A pip install on a minimal system, which lacks a library that a wheel needs."""

import subprocess
import sys


def test_a_missing_library_is_named():
    program = "import ctypes, eaves.cli as c; c._dispatch = lambda _: ctypes.CDLL('libabsent.so.1')"
    result = subprocess.run(
        [sys.executable, "-c", f"{program}; c.main()"], capture_output=True, text=True
    )
    assert result.stderr.startswith("eaves: This machine lacks libabsent.so.1.")
