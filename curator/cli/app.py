"""Parsing the command line, with Typer."""

import functools
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from curator.cli import COMMANDS
from curator.cli.output import printable
from curator.text import guess_listeners
from curator.version import VERSION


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
    a glob or name@N. Exit status: 0 done, 1 `check` found errors, 2 refused.
    """


def run(arguments: list[str]) -> None:
    """Only the command that is named is loaded."""
    if arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments = ["open", *arguments]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_main)
    for name in arguments[:1] if arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(resolve_name(f"curator.cli.{COMMANDS[name]}"))
    print_once = functools.cache(_print_warning)
    guess_listeners.append(print_once)
    try:
        app(arguments, prog_name="curator")
    finally:
        guess_listeners.remove(print_once)


def _print_warning(message: str) -> None:
    print(f"curator: {printable(message)}", file=sys.stderr)
