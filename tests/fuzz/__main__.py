"""Runs cases in a child process, so that a hang or a fatal signal is a finding too."""

import argparse
import faulthandler
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

HANG_SECONDS = 10
MEMORY_BYTES = 600 << 20


def work(folder, number, findings, deadline):
    from tests.fuzz.cases import run_case

    faulthandler.enable()
    seen = set()
    while time.time() < deadline:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        case = Path(tempfile.mkdtemp(dir=folder))
        try:
            run_case(number.value, case / "data")
        except Exception as error:
            findings.value += 1
            if (place := tuple(traceback.extract_tb(error.__traceback__)[-1])) not in seen:
                seen.add(place)
                print(f"case {number.value}: crash\n{traceback.format_exc(-4)}", flush=True)
        shutil.rmtree(case)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        if peak > MEMORY_BYTES:
            sys.exit(f"runaway memory: {peak >> 20} MiB")
        number.value += 1


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--first", type=int, default=0, help="the case to begin with, which is also its seed")
    options = parser.parse_args()
    context, deadline = multiprocessing.get_context("fork"), time.time() + options.seconds
    number, findings = context.RawValue("q", options.first), context.RawValue("q", 0)
    with tempfile.TemporaryDirectory() as folder:
        while time.time() < deadline:
            child = context.Process(target=work, args=(folder, number, findings, deadline))
            child.start()
            child.join()
            if child.exitcode:
                print(
                    f"case {number.value}: hang, runaway memory or signal (exit {child.exitcode})", flush=True
                )
                findings.value += 1
                number.value += 1
    print(f"{number.value - options.first:,} cases, {findings.value} findings")
    return int(findings.value > 0)


if __name__ == "__main__":
    sys.exit(main())
