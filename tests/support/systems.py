"""What tests must do differently on Windows, and marks for those that cannot run there."""

import json
import os
import shlex
import subprocess
import sys

import pytest

IS_WINDOWS = os.name == "nt"


def needs_posix(what):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


needs_symlinks = pytest.mark.skipif(IS_WINDOWS, reason="Windows lets only some users make symbolic links")


def replace_open_file(new, path):
    """As another program would. Windows cannot rename onto an open file, so that goes first."""
    if IS_WINDOWS:
        path.rename(path.with_name("replaced")).unlink()
    new.replace(path)


def split_command(line):
    """A command line's words, as this system's shell hands them to a program."""
    if not IS_WINDOWS:
        return shlex.split(line)
    printer = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    return json.loads(subprocess.check_output(f"{printer} {line}"))
