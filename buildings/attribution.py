"""Crediting the sources of a result."""

SEPARATOR = "; "


def joint_credit(*attributions: str) -> str:
    """Name each source once. Predictions draw on the context, so it is credited too."""
    sources = (source for text in attributions for source in text.split(SEPARATOR) if source)
    return SEPARATOR.join(dict.fromkeys(sources))
