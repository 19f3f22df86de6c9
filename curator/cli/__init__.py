"""The command line. With no command, it opens the window."""

import os
import sys

from curator.cli.command_names import Command
from curator.cli.process import collect_less, hiding_pandas
from curator.errors import CuratorError

REFUSED = 2


def main() -> None:
    """Run the command that the arguments name. A refusal is printed, and exits with 2."""
    collect_less()
    try:
        with hiding_pandas():
            _run(sys.argv[1:])
        sys.stdout.flush()
    except CuratorError as error:
        from curator.cli.output import printable
        from curator.cli.remedies import explain

        print(f"curator: {printable(explain(error))}", file=sys.stderr)
        sys.exit(REFUSED)
    except BrokenPipeError:  # As with `curator show … | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _run(arguments: list[str]) -> None:
    """Open the window, or hand the arguments to the parser.

    Paths alone need no parser, and loading one would take a seventh of the window's launch.
    """
    names_command = bool(arguments) and arguments[0] in list(Command)
    has_options = any(word.startswith("-") for word in arguments)
    if not names_command and not has_options:
        from curator.cli.launch import launch

        sys.exit(launch(arguments))
    from curator.cli.app import run

    run(arguments)
