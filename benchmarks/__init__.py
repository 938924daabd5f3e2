"""Timings for `./run bench`. Each is a whole command or request, as a user meets it."""
