"""What a command loads before it can begin. Each library here would cost every run some time."""

import subprocess
import sys

import pytest

from tests.support.documents import write_shards

_LIST_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from curator.cli import main
main()
"""
NOT_NEEDED_TO_SCAN = {
    *("pandas", "pydantic", "rich", "duckdb", "shapely", "contourpy", "PySide6", "pyqtgraph", "h5py"),
    *("filelock", "charset_normalizer", "yaml", "urllib3", "fsspec", "dask", "cramjam", "array_record"),
    *("pyarrow.parquet", "pyarrow.dataset", "tarfile"),
    *(f"curator.{name}" for name in ("api", "audit", "exchange", "export", "gui", "models", "save")),
}


def modules_loaded_by(*arguments):
    line = [sys.executable, "-c", _LIST_MODULES, *map(str, arguments)]
    return set(subprocess.run(line, check=True, capture_output=True, text=True).stderr.split())


def test_stats_loads_only_what_a_scan_needs(tmp_path):
    loaded = modules_loaded_by("stats", write_shards(tmp_path), "--json")
    assert "curator.dataset.columns" in loaded
    assert not loaded & NOT_NEEDED_TO_SCAN


def test_help_loads_nothing_that_reads_data():
    loaded = modules_loaded_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "pyarrow", "PIL", "google.protobuf", "curator.containers"}
    assert not loaded & NOT_NEEDED_TO_SCAN - {"pydantic"}


@pytest.mark.parametrize("command", ["info", "stats", "check"])
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_report_is_the_same_with_and_without_the_parser(curator, tmp_path, command, flags):
    shards = sorted(write_shards(tmp_path).glob("train-*"))
    assert curator(command, *flags, *shards) == curator(command, *flags, "--", *shards)
