"""Run as a program: save copies of a dataset, and kill -9 each save one step later than the last.

Usage: python -m tests.support.killed_saves DATASET OUT drop|keep. Each run leaves OUT/<step>/{data,home}.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from curator.opening import open_document
from curator.save.in_place import save
from tests.support.documents import drop, recovered, relabel

STEPS = {"open", "os.rename", "os.mkdir", "os.remove", "os.rmdir", "os.chmod", "fcntl.flock"}


def edit(document, drops):
    document.apply(relabel([0, 4, 8], 0))
    document.apply(drop([1, 9]) if drops else relabel(9, 1))


def kill_at(step):
    steps = itertools.count()

    def hook(event, arguments):
        is_import = event == "open" and str(arguments[0]).endswith((".py", ".pyc"))
        if event in STEPS and not is_import and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def was_killed(work, *arguments):
    if not (child := os.fork()):
        work(*arguments)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def save_until(step, data, drops):
    document = recovered(data)
    edit(document, drops)
    kill_at(step)
    save(document)


def open_until(step, data):
    kill_at(step)
    open_document([data])


def main(dataset, out, drops):
    open_document([dataset]).close()  # So that each child starts warm.
    for step in itertools.count():
        data = shutil.copytree(dataset, out / str(step) / "data")
        os.environ["XDG_DATA_HOME"] = str(out / str(step) / "home")
        if not was_killed(save_until, step, data, drops):
            return
        if step % 2:  # The run that tidies up can be killed too.
            was_killed(open_until, step // 2 % 12, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "drop")
