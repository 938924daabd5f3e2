"""Ids that follow from content, so that the same thing is stored once."""

import hashlib
from uuid import UUID


def digest(*parts: bytes) -> UUID:
    return UUID(bytes=hashlib.blake2b(b"\0".join(parts), digest_size=16).digest())
