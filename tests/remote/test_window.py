"""A bucket in the window."""

import pytest

from curator.remote.blocks import BLOCK_BYTES
from tests.gui.conftest import launch, ui  # noqa: F401
from tests.gui.dialogs import form, press_button
from tests.gui.saved import parsed
from tests.support.datasets import mtcnn_record, write_examples

# ruff: noqa: F811


def open_url(ui, url):
    ui.answer(form({"URL": url})).choose("open.url")


@pytest.fixture
def shard(tmp_path):
    """320 records in a little over two blocks."""
    return write_examples(tmp_path / "shard", [mtcnn_record(seed) for seed in range(4)] * 80).read_bytes()


def test_the_first_page_of_a_hundred_shards_costs_one_block(ui, bucket, shard):
    first = bucket.put("set/crops-00000-of-00100", shard)
    for number in range(1, 100):
        bucket.put(f"set/crops-{number:05d}-of-00100", shard[: len(shard) // 320])
    open_url(ui, f"{bucket.url}/set")
    assert ui.session.shown.frame.image.shape[:2] == (48, 48)
    assert ui.window.pages.is_filled
    assert bucket.fetched("set/") == bucket.fetched(first.removeprefix(f"{bucket.url}/")) == BLOCK_BYTES
    assert "The whole set is 2." in ui.banners["download"]


def test_more_is_fetched_on_the_way_and_a_filter_asks_first(ui, bucket, shard):
    for number in range(3):
        bucket.put(f"set/{number}.tfrecord", shard)
    open_url(ui, f"{bucket.url}/set")
    known = len(ui.session.snapshot)
    ui.press("End")
    assert known < len(ui.session.snapshot) < 960
    ui.press("/")
    ui.type("label = -2")
    ui.press("Return")
    assert "needs every record: a download of 6." in ui.banners["download"]
    assert bucket.fetched("set/2") == 0
    press_button(ui.window.banners, "Download All")
    ui.settle()
    assert len(ui.session.record_selection.view) == 240


def test_a_lasting_fault_is_shown_and_the_edits_are_saved_elsewhere(ui, bucket, shard, tmp_path, tf):
    open_url(ui, bucket.put("crops", shard))
    ui.press("X")
    with bucket.gate.interrupted():
        ui.press("End")
        assert f"Cannot read {bucket.url}/crops" in ui.banners["server"]
    press_button(ui.window.banners, "Try Again")
    ui.settle()
    ui.press("Ctrl+S")
    press_button(ui.answer(tmp_path / "copy.tfrecord").window.banners, "Download All")
    ui.settle()
    assert len(parsed(tf, tmp_path / "copy.tfrecord")) == 319
    assert bucket.get("crops") == shard
