import pytest

from curator import folders
from curator.document.locks import Locked, SourceLock


def test_a_window_that_is_letting_go_is_no_obstacle(tmp_path, monkeypatch):
    one, other = SourceLock(), SourceLock()
    one.cover([tmp_path / "train"])
    with pytest.raises(Locked):
        other.cover([tmp_path / "train"])
    (listing,) = folders.data("locks").glob("*.json")
    monkeypatch.setattr(type(listing), "glob", lambda *_: [listing])  # Listed just before it went.
    listing.unlink()
    other.cover([tmp_path / "train"])
    other.release()
    one.release()


def test_a_source_is_locked_under_all_its_names(tmp_path):
    (tmp_path / "train").write_bytes(b"records")
    (tmp_path / "other").write_bytes(b"records")
    (tmp_path / "alias").hardlink_to(tmp_path / "train")
    one, other = SourceLock(), SourceLock()
    one.cover([tmp_path / "train"])
    for name in ("alias", "TRAIN"):
        if (tmp_path / name).exists():  # The second does where letter case is ignored.
            with pytest.raises(Locked, match="another window"):
                other.cover([tmp_path / name])
    other.cover([tmp_path / "other"])
    other.release()
    one.release()
