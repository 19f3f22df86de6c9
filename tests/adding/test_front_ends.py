import subprocess
import sys

import pytest

import curator
from tests.gui.saved import write_pets
from tests.support.datasets import payloads


def test_the_api_and_the_command_refuse_a_loss_until_it_is_allowed(tmp_path):
    pets = write_pets(tmp_path)
    path = tmp_path / "new" / "train_lmdb"
    with curator.new(path, "datum", ["cat", "dog"]) as records, curator.open(pets) as others:
        with pytest.raises(curator.CuratorError, match="allow_loss=True"):
            records.add(others)
        assert "Lost: Boxes (1 record)." in records.add(others.take([1]), allow_loss=True)
        records.save()
    command = [sys.executable, "-m", "curator", "add", path, "--from", pets]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 2
    assert len(payloads(path)) == 1
    subprocess.run([*command, "--allow-loss"], capture_output=True, check=True)
    assert len(payloads(path)) == 4
