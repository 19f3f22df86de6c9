"""The window's Settings send its scans, checks and exports to a cluster."""

import socket

from curator.jobs.cluster import Cluster
from tests.gui.conftest import launch, ui  # noqa: F401
from tests.gui.dialogs import form
from tests.gui.test_exporting import exporting
from tests.support.clusters import files_in

# ruff: noqa: F811


def use_scheduler(ui, address):
    ui.answer(form({"Scheduler": address})).choose("settings")


def test_the_scan_the_checks_and_an_export_run_there(ui, farm, shards, tmp_path, curator, monkeypatch):
    sent = []
    send = Cluster.map

    def note_and_send(cluster, job, items, *rest):
        sent.extend([job.__name__] * len(items))
        return send(cluster, job, items, *rest)

    monkeypatch.setattr(Cluster, "map", note_and_send)
    use_scheduler(ui, farm.address)
    ui.drop(shards)
    after_scan = set(sent)
    ui.choose("check")
    after_checks = set(sent)
    ui.answer(exporting(ui, tmp_path / "there" / "out", {"Shards of each split": "2"})).choose("export")
    assert set() < after_scan < after_checks < set(sent)
    curator("export", shards, "--shards", 2, "-o", tmp_path / "here" / "out")
    assert files_in(tmp_path / "there") == files_in(tmp_path / "here") != {}


def test_a_dead_scheduler_is_named_and_can_be_given_up(ui, shards):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        use_scheduler(ui, f"127.0.0.1:{held.getsockname()[1]}")
        ui.answer("OK").drop(shards)
    assert "Cannot reach a Dask scheduler" in ui.last_message
    use_scheduler(ui, "")
    assert ui.window.workspace.query_state.query is not None
