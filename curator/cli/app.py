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
    """Parse the arguments and run their command. Only that command's options are set up."""
    if arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments = [Command.OPEN.value, *arguments]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_main)
    needed = arguments[:1] if arguments[0] in COMMANDS else list(COMMANDS)
    for name in needed:
        kind = export.ExportCommand if name == Command.EXPORT else None
        app.command(str(name), cls=kind)(COMMANDS[name])
    print_once = functools.cache(_print_warning)
    guess_listeners.append(print_once)
    try:
        app(arguments, prog_name="curator")
    finally:
        guess_listeners.remove(print_once)


def _print_warning(message: str) -> None:
    print(f"curator: {printable(message)}", file=sys.stderr)
