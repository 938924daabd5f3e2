"""Where detected buildings and a register differ."""
