"""Loaded once, by the process that each job's child is forked from. A job then starts at once."""

from importlib import import_module

import django
from django.conf import settings

from core.startup import travel_light

travel_light()
django.setup()
import_module(settings.ROOT_URLCONF)  # The views import every task.
