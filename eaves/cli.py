"""The command line. Only the command that runs is imported, so each one starts at once."""

import os
import re
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module

from core.errors import ChoiceError, EavesError
from core.startup import travel_light

COMMANDS = {
    "demo": "Start Eaves with central Helsinki loaded and classified",
    "up": "Start Eaves: the database, the workers and the web server",
    "classify": "Give every building in a file its shape and use, with no database",
    "detect": "Find the buildings in orthophotos, with no database",
    "compare": "Find where detected buildings and a register differ, with no database",
    "describe": "Give 3D models their top and side class, with no database",
    "similar": "Find the 3D models in a folder that are like a model or a picture",
    "import": "Load footprints and classify them, or load imagery or 3D models",
    "export": "Write a layer to a file",
    "train shape": "Train a shape model",
    "train use": "Train a use model",
    "train detector": "Train a detector on a city's imagery and register",
    "evaluate shape": "Score a shape model",
    "evaluate use": "Score a use model",
    "evaluate detector": "Score a detector",
    "evaluate retrieval": "Score the search for similar 3D models",
    "worker": "Run the jobs of one queue",
    "link": "Print a link that signs a user in once",
    "backup": "Write the database, the files and the models to one file",
    "restore": "Load a backup into a fresh installation",
    "doctor": "Check the installation, and say how to mend what is broken",
    "bundle": "Write one archive that installs Eaves with no network",
    "messages": "Gather and compile the words of the pages in one language",
    "test": "Run every check and test",
    "bench": "Time Eaves against its baselines",
}
# These train networks, or start processes that do, and need the libraries as they come.
HEAVY_COMMANDS = ("train", "evaluate shape", "evaluate use", "evaluate detector", "test", "bench")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
MAX_CHOICES_SHOWN = 40


def main() -> None:
    for stop in STOP_SIGNALS:
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _unwind)
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except ChoiceError as error:
        choices = ", ".join(error.choices[:MAX_CHOICES_SHOWN])
        sys.exit(f"eaves: {error} Use --{error.option}{f' with: {choices}' if choices else '.'}")
    except EavesError as error:
        sys.exit(f"eaves: {error}")
    except (ImportError, OSError) as error:
        if not (library := re.search(r"(lib\S+): cannot open shared object file", str(error))):
            raise
        sys.exit(f"eaves: This machine lacks {library[1]}. Install the system's package for it.")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _unwind(*_: object) -> None:
    """Stop whatever was started, and let no second Ctrl-C cut that short."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt


def _dispatch(words: list[str]) -> None:
    for name, summary in COMMANDS.items():
        parts = name.split()
        if words[: len(parts)] == parts:
            if not name.startswith(HEAVY_COMMANDS):
                travel_light()
            command = import_module(f"eaves.commands.{'_'.join(parts)}")
            parser = ArgumentParser(
                prog=f"eaves {name}",
                description=command.__doc__ or summary,
                formatter_class=RawDescriptionHelpFormatter,
            )
            command.add_arguments(parser)
            command.run(parser.parse_args(_with_axes_attached(words[len(parts) :])))
            return

    if words == ["--version"]:
        print(import_module("importlib.metadata").version("eaves"))
    elif words in ([], ["-h"], ["--help"], ["help"]):
        print(_usage())
    elif tasks := [name for name in COMMANDS if name.startswith(f"{words[0]} ")]:
        raise EavesError(f"Say which: {' or '.join(tasks)}.")
    else:
        import_module("eaves.installation").run_django_command(words)


def _with_axes_attached(words: list[str]) -> list[str]:
    """Spell `--up -y` as `--up=-y`, since argparse would take the axis for a flag."""
    joined: list[str] = []
    for word in words:
        if word.lower() in ("-x", "-y", "-z") and joined[-1:] in (["--up"], ["--library-up"]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _usage() -> str:
    rows = "\n".join(f"  {name:<20}{summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: eaves COMMAND [--help]\n\n{rows}\n\n"
        "Django's own commands, such as changepassword and shell, work too."
    )
