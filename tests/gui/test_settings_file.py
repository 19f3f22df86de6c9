"""The settings' file, with QSettings as the judge."""

import json
import threading

import pytest
from PySide6.QtCore import QSettings

from curator.gui.state import settings_file
from curator.gui.state.settings_file import SettingsFile

_AWKWARD = [
    "",
    " a, b; c=d ",
    'say "hi"\\',
    "@Variant(x)",
    "é 猫 😀\n\t\0\x7f",
    "%41#[x]",
    [1, {"a": None}],
    7,
]


def judge(path):
    return QSettings(str(path), QSettings.Format.IniFormat)


@pytest.mark.parametrize("value", _AWKWARD, ids=range(len(_AWKWARD)))
def test_any_value_is_written_beside_those_of_another_process(tmp_path, value):
    path, text = tmp_path / "settings.ini", json.dumps(value)
    ours = SettingsFile(path)
    other = judge(path)
    other.setValue("theirs", text)
    other.sync()
    ours.set("ours", text)
    ours.flush()
    assert judge(path).value("ours") == judge(path).value("theirs") == ours.get("theirs") == text
    assert list(tmp_path.glob("settings*")) == [path]


def test_setting_does_not_wait_for_the_disk(tmp_path, monkeypatch):
    is_free = threading.Event()
    monkeypatch.setattr(settings_file, "sync_path", lambda path: is_free.wait(10))
    path = tmp_path / "settings.ini"
    store = SettingsFile(path)
    for text in ("1", "22"):
        store.set("size", text)
        assert store.get("size") == text and not path.exists()
    is_free.set()
    store.flush()
    assert judge(path).value("size") == "22"


def test_settings_that_cannot_be_written_last_for_the_run(tmp_path):
    (tmp_path / "file").touch()
    store = SettingsFile(tmp_path / "file" / "settings.ini")
    store.set("size", "1")
    store.flush()
    assert store.get("size") == "1"
