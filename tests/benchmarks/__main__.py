"""python -m tests.benchmarks [TOPIC…]"""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from tests.benchmarks import workloads

SUPPORT = ("__main__", "measuring", "mxnet_peer", "workloads")
ON_REQUEST = ("scale",)
"""It writes 6 GB."""


def main():
    topics = [
        each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name not in SUPPORT
    ]
    parser = argparse.ArgumentParser(description=f"Workloads are generated once, in {workloads.FOLDER}.")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    asked = parser.parse_args().topics
    if unknown := set(asked) - set(topics):
        parser.error(f"no topic {', '.join(sorted(unknown))}; the topics are {', '.join(topics)}")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with tempfile.TemporaryDirectory(dir=workloads.folder()) as home:
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = str(Path(home, kind.lower()))
        for topic in asked or [topic for topic in topics if topic not in ON_REQUEST]:
            print(f"\n{topic}", flush=True)
            print_table(importlib.import_module(f"tests.benchmarks.{topic}").run())


def print_table(rows):
    """A row is a line of text, or a sequence of cells."""
    rows = [[row] if isinstance(row, str) else list(map(str, row)) for row in rows]
    for row in rows:
        widths = [max(len(other[at]) for other in rows if len(other) > at) for at in range(len(row))]
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip(), flush=True)


if __name__ == "__main__":
    main()
