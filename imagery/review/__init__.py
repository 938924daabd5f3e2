"""Comparisons of imagery with a register, their cases, and what reviewers decide."""
