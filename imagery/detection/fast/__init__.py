"""Trains the `fast` detector: a light network that marks roofs and their cores."""
