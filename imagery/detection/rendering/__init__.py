"""Invents towns and draws them from the air, to teach roofs that the open imagery lacks."""
