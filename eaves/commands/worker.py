"""Run the jobs of one queue, beside the workers that `up` starts, on this machine or another."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from eaves import installation, processes
from eaves.terminal import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--queue", choices=processes.QUEUES, default="cpu", help="default: cpu")


def run(args: Namespace) -> None:
    with suppress(KeyboardInterrupt), installation.opened(migrate=False):
        from eaves import membership

        membership.require()
        with processes.Cluster(args.queue) as cluster:
            say(f"Working on the {args.queue} queue. Press Ctrl-C to stop.")
            processes.watch([cluster])
