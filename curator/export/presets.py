"""Plans that the user has named, and a plan as a command line."""

import dataclasses
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

import tomli_w

from curator import folders, schema
from curator.errors import CuratorError, explaining
from curator.export.option_syntax import pairs_text, words_text
from curator.export.plan import Plan
from curator.export.validation import check_values
from curator.save.staging import Staging

VERSION = 1


def save_preset(name: str, plan: Plan) -> None:
    """Store a plan under a name, replacing any that has it."""
    if not name.strip():
        raise CuratorError("A preset needs a name.")
    with explaining("save the preset"):
        folders.config("presets").mkdir(parents=True, exist_ok=True)
    with Staging() as staging:
        staging.write(_path(name), tomli_w.dumps({"version": VERSION, **schema.to_plain(plan)}).encode())
        staging.commit()


def load_presets() -> dict[str, Plan]:
    """Read the saved presets, passing over unreadable ones. `load_preset` says what is wrong with those."""
    presets = {}
    for path in sorted(folders.config("presets").glob("*.toml")):
        with suppress(CuratorError):
            presets[unquote(path.stem)] = _read(path)
    return presets


def load_preset(name: str) -> Plan:
    """Read a saved preset, or else the file of that name."""
    for path in (_path(name), Path(name)):
        if os.path.isfile(path):  # noqa: PTH113 - `is_file` raises for a name that is too long.
            return _read(path)
    known = load_presets()
    hint = f" The presets are {', '.join(known)}." if known else ""
    raise CuratorError(f"“{name}” is no preset and no file.{hint}")


def delete_preset(name: str) -> None:
    with explaining("delete the preset"):
        _path(name).unlink(missing_ok=True)


def command_line(paths: Sequence[str | Path], out: Path, plan: Plan, extra: Sequence[str] = ()) -> str:
    """The `curator export` command for a plan, quoted for this system's shell.

    `extra` is for what is not in a plan, such as `--layout`.
    """
    words = ["curator", "export", *map(str, paths), "-o", str(out), *_options(plan), *extra]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _options(plan: Plan) -> Iterator[str]:
    default = Plan()
    for field in dataclasses.fields(plan):
        option = "--" + field.name.replace("_", "-")
        value = getattr(plan, field.name)
        if value == getattr(default, field.name):
            continue
        if isinstance(value, bool):
            yield option if value else f"--no-{option.removeprefix('--')}"
        elif isinstance(value, Mapping):
            yield from (option, pairs_text(value))
        else:
            yield from (option, words_text(value) if isinstance(value, tuple) else str(value))


def _read(path: Path) -> Plan:
    return schema.read_toml(path, Plan, VERSION, check_values)


def _path(name: str) -> Path:
    return folders.config("presets", f"{quote(name.strip(), safe=' ')}.toml")
