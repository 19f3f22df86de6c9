"""The command line. With no command, it opens the window."""

import gc
import os
import sys

from curator.errors import CuratorError

REFUSED = 2
COMMANDS = {
    "open": "window:open_window",
    "info": "info:info",
    "show": "show:show",
    "stats": "stats:stats",
    "check": "check:check",
    "export": "export:export",
    "desktop": "desktop:desktop",
}


def main() -> None:
    gc.set_threshold(50_000)  # At the default, importing alone sets off several full collections.
    try:
        _run(sys.argv[1:])
        sys.stdout.flush()
    except CuratorError as error:
        from curator.cli.output import printable
        from curator.cli.remedies import explain

        print(f"curator: {printable(explain(error))}", file=sys.stderr)
        sys.exit(REFUSED)
    except BrokenPipeError:  # As with `curator show … | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(arguments: list[str]) -> None:
    """Paths alone need no parser, and loading one would take a seventh of the window's launch."""
    if not COMMANDS.keys() & arguments[:1] and not any(word.startswith("-") for word in arguments):
        from curator.cli.launch import launch

        sys.exit(launch(arguments))
    from curator.cli.app import run

    run(arguments)
