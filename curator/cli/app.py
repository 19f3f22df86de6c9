"""Parsing the command line, with Typer."""

import functools
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from curator.cli import (
    add,
    apply,
    check,
    desktop,
    diff,
    embed,
    evaluate,
    export,
    info,
    predict,
    show,
    stats,
    window,
)
from curator.cli.command_names import Command
from curator.cli.output import printable
from curator.text import guess_listeners
from curator.version import VERSION

COMMANDS: dict[str, Callable[..., None]] = {
    Command.OPEN: window.open_window,
    Command.INFO: info.info,
    Command.SHOW: show.show,
    Command.STATS: stats.stats,
    Command.CHECK: check.check,
    Command.EVALUATE: evaluate.evaluate,
    Command.DIFF: diff.diff,
    Command.EXPORT: export.export,
    Command.ADD: add.add,
    Command.APPLY: apply.apply,
    Command.EMBED: embed.embed,
    Command.PREDICT: predict.predict,
    Command.DESKTOP: desktop.desktop,
}
"""Each function imports the layers below when it runs, so that no command pays for another."""
_REPORTS = (Command.INFO, Command.STATS, Command.CHECK)
"""The commands that need nothing but paths."""
_JSON = "--json"
_INTERRUPTED = 130


def _print_version(asked: bool) -> None:
    if asked:
        print(f"curator {VERSION}")
        raise typer.Exit


def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """See, correct and export TFRecord files and Caffe databases.

    `curator [PATH…]` opens the window. A PATH is a file, a database folder, a folder of shards,
    a glob or name@N. Exit status: 0 done, 1 `check` found errors or `diff` differences, 2 refused.
    """


def run(arguments: list[str]) -> None:
    """Run the command that the arguments name, and exit with its status."""
    print_once = functools.cache(_print_warning)
    guess_listeners.append(print_once)
    try:
        if _is_plain_report(arguments):
            _run_plain_report(arguments)
        else:
            _parse_and_run(arguments)
    finally:
        guess_listeners.remove(print_once)


def _is_plain_report(arguments: list[str]) -> bool:
    """Say whether this is a report on some paths, with no option but `--json`."""
    command, *words = arguments
    paths = [word for word in words if word != _JSON]
    return command in _REPORTS and bool(paths) and not any(path.startswith("-") for path in paths)


def _run_plain_report(arguments: list[str]) -> None:
    """Run it as Typer would. To convert options Typer loads Pydantic, which takes a sixth of the start."""
    command, *words = arguments
    try:
        COMMANDS[command]([word for word in words if word != _JSON], as_json=_JSON in words)
    except typer.Exit as exit_:
        sys.exit(exit_.exit_code)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    sys.exit(0)


def _parse_and_run(arguments: list[str]) -> None:
    """Hand the arguments to Typer. Only their command's options are set up."""
    if arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments = [Command.OPEN.value, *arguments]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_main)
    needed = arguments[:1] if arguments[0] in COMMANDS else list(COMMANDS)
    for name in needed:
        kind = export.ExportCommand if name == Command.EXPORT else None
        app.command(str(name), cls=kind)(COMMANDS[name])
    app(arguments, prog_name="curator")


def _print_warning(message: str) -> None:
    print(f"curator: {printable(message)}", file=sys.stderr)
