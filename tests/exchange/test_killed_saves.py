"""A save that edits, moves and sets aside many files is whole or absent, wherever it is killed."""

import json
import shutil
import subprocess
import sys

import pytest

from curator.document.edits_file import read_edits
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.documents import tree
from tests.support.sets import BOX, VOC

DIE_AT_CALL = """
import itertools, os, pathlib, sys
from curator.cli import main
from curator.save.staging import Staging
last = int(sys.argv.pop())
owner, name = {"stage": (Staging, "write"), "rename": (pathlib.Path, "replace")}[sys.argv.pop()]
calls = itertools.count(1)
method = getattr(owner, name)
def deadly(*arguments):
    if any(str(each).endswith((".png", ".xml", ".txt")) for each in arguments) and next(calls) == last:
        os._exit(9)
    return method(*arguments)
setattr(owner, name, deadly)
main()
"""
STEMS = [f"{number:02}" for number in range(12)]
EDITS = [
    *({"record": number, "op": "move-box", "box": 0, "xyxy": BOX} for number in range(8)),
    *({"record": number, "op": "set", "feature": "image/split", "values": ["val"]} for number in (6, 7, 8)),
    *({"record": number, "op": "drop"} for number in (9, 10)),
]


def files_in(folder):
    return {name: data for name, data in tree(folder).items() if data is not False}


@pytest.mark.parametrize(("step", "call"), [("stage", 5), ("rename", 2), ("rename", 9), ("rename", 16)])
def test_a_killed_save_of_voc_is_whole_or_absent(make, folder, tmp_path, step, call):
    make(" ".join(f"train/{s}.png" for s in STEMS), {f"train/{s}.xml": VOC for s in STEMS}).close()
    before = files_in(folder)
    edits = tmp_path / "edits.jsonl"
    edits.write_text("\n".join(map(json.dumps, EDITS)))
    twin = shutil.copytree(folder, tmp_path / "twin")
    with open_document([twin]) as document:
        document.apply(read_edits(edits, document.snapshot))
        save(document)

    command = [sys.executable, "-c", DIE_AT_CALL, "apply", folder, "--edits", edits, step, str(call)]
    assert subprocess.run(command, check=False).returncode == 9
    open_document([folder]).close()
    if step == "stage":
        assert files_in(folder) == before and not (tmp_path / ".set-dropped").exists()
    else:
        assert files_in(folder) == files_in(twin) != before
        assert files_in(tmp_path / ".set-dropped") == files_in(tmp_path / ".twin-dropped")
