"""Bringing a layer up to date with a newer edition of its register or extract."""
