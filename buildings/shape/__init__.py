"""The letter that a footprint resembles."""
