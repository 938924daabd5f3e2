#!/usr/bin/env python
"""The same commands as `eaves`, for those who know Django."""

from eaves.cli import main

if __name__ == "__main__":
    main()
