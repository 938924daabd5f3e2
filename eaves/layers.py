"""Finding the stored layer that a command's argument names."""

from buildings.models import Layer
from core.errors import EavesError


def layer_called(text: str) -> Layer:
    """By its id, or else by its name."""
    layers = list(Layer.objects.live())
    named = [layer for layer in layers if str(layer.pk) == text]
    named = named or [layer for layer in layers if layer.name == text]
    if len(named) != 1:
        listed = ", ".join(f"{layer.pk} ({layer.name})" for layer in named or layers)
        raise EavesError(
            f"{len(named) or 'No'} layers are called {text!r}. "
            + (f"Give one of these ids: {listed}." if listed else "Import one first.")
        )
    return named[0]
