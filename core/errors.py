"""The failures that a user can mend. Each message names the cause and the remedy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class EavesError(Exception):
    """An expected failure. Every interface shows its message as it is, with no traceback."""


class LimitError(EavesError):
    """The input is larger than a stated limit."""


class ConflictError(EavesError):
    """Someone else has changed what the request rests on. The API answers with 409."""


class ChoiceError(EavesError):
    """The input is ambiguous until the user supplies `option`: a flag, or a picker on the page.

    The message therefore says what to supply, and leaves how to the interface.
    """

    def __init__(self, message: str, option: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


@contextmanager
def train_extra() -> Iterator[None]:
    """Around an import of what only the `train` extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise EavesError(
            f"Training needs {error.name}. Install Eaves with its `train` extra."
        ) from error
