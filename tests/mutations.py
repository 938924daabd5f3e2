"""Seeded damage to files. `EAVES_MUTATIONS=5000 pytest -k mutated` searches further."""

import os
import random
import re
import warnings

from core.errors import EavesError

COUNT = int(os.environ.get("EAVES_MUTATIONS", "40"))
NUMBER = re.compile(rb"-?\d+(\.\d+)?")
NUMBERS = b"0 -1 1 2 3 0.5 255 65536 50000000 4294967295 1e14 1e39 1e308 1e999 1e-320 NaN".split()
VALUE = re.compile(rb'"[^"]*"|\[[^][]*\]|\{[^{}]*\}|-?[\d.]+')
VALUES = b'null true "" "x" "\\u0000" "\\ud800" [] {} [[]] [null] 99999999999999999999'.split()
PIECE = re.compile(rb"<(\w[\w:]*)[^<>]*>[^<>]*</\1>|<[^<>]*/>|\b\w+=\"[^\"]*\"|(?m:^)[^\n<]+\n")
WORDS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\1", b"\0\0\x80\x7f"]


def mutated(data, rng):
    """Mostly still well formed, so that the damage gets past the library that parses it."""
    for _ in range(rng.choice((1, 1, 2, 4))):
        pattern, others = rng.choice([(NUMBER, NUMBERS), (VALUE, VALUES), (PIECE, [b""])])
        found = list(pattern.finditer(data))
        if found and rng.random() < 0.8:
            start, end = rng.choice(found).span()
            new = rng.choice([*others, rng.choice(found)[0], data[start:end] * 2])
        else:
            start = rng.randrange(len(data) + 1)
            new = rng.choice([rng.randbytes(1), rng.choice(WORDS), b""])
            end = start + (len(new) or rng.choice((1, 20, len(data))))
        data = data[:start] + new + data[end:]
    return data


def survivors(data, read):
    """What `read` makes of each mutation that it does not refuse in plain words."""
    for seed in range(COUNT):
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                result = read(mutated(data, random.Random(seed)))
        except EavesError:
            continue
        except Exception as error:
            error.add_note(f"The seed was {seed}.")
            raise
        yield result
