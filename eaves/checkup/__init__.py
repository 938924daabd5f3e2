"""What `doctor` checks: the `machine`, the `database`, and the `service` that rests on both.

A check returns what it found. It raises `EavesError` for a fault, and `CautionError` for what only
limits Eaves, each with its remedy.
"""

from core.errors import EavesError


class CautionError(EavesError):
    """Worth knowing, but nothing is broken."""
