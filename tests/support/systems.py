"""Marks for the tests that cannot run on every system."""

import os

import pytest

IS_WINDOWS = os.name == "nt"


def needs_posix(what):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


needs_symlinks = pytest.mark.skipif(IS_WINDOWS, reason="Windows lets only some users make symbolic links")
