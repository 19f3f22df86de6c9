"""A real kill -9 at every step of a save of three shards."""

import subprocess
import sys

import pytest

from tests.support.documents import on_disk, recovered, shown, write_shards
from tests.support.killed_saves import edit
from tests.support.systems import needs_posix

pytestmark = needs_posix("fork")


@pytest.mark.parametrize("mode", ["keep", "drop"])
def test_data_is_wholly_old_or_wholly_new_and_the_edits_survive(tmp_path, monkeypatch, pytestconfig, mode):
    template = write_shards(tmp_path / "template")
    old = on_disk(template)
    with recovered(template) as document:
        edit(document, mode == "drop")
        new = shown(document)
    names = sorted(path.name for path in template.iterdir())
    command = [sys.executable, "-m", "tests.support.killed_saves", template, tmp_path / "runs", mode]
    subprocess.run(command, check=True, cwd=pytestconfig.rootpath)

    outcomes = []
    for run in sorted((tmp_path / "runs").iterdir(), key=lambda path: int(path.name)):
        monkeypatch.setenv("XDG_DATA_HOME", str(run / "home"))
        was_mixed = on_disk(run / "data") not in (old, new)
        with recovered(run / "data") as document:
            assert not document.read_only
            assert on_disk(run / "data") in (old, new), run.name
            assert shown(document) == new, run.name
            assert document.history.is_modified == (on_disk(run / "data") == old)
        assert sorted(path.name for path in run.iterdir()) == ["data", "home"], run.name
        assert sorted(path.name for path in (run / "data").iterdir()) == names
        outcomes.append("finished" if was_mixed else "old" if on_disk(run / "data") == old else "new")
    assert set(outcomes) == {"old", "finished", "new"}
    assert "old" not in outcomes[outcomes.index("finished") :]
