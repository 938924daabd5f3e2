from argparse import ArgumentParser
from importlib import import_module

import pytest

from core.errors import EavesError


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("a.gpkg --preview", "go with --update"),
        ("a.gpkg b.gpkg --update 1", "takes one file"),
        ("a.gpkg --update 1 --name Other", "--name does not go"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(words, refusal):
    command, parser = import_module("eaves.commands.import"), ArgumentParser()
    command.add_arguments(parser)
    with pytest.raises(EavesError, match=refusal):
        command.run(parser.parse_args(words.split()))
