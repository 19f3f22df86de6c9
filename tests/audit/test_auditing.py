import numpy as np
import pytest

from curator import folders
from curator.audit import CHECKS, WHOLE_DATASET, fix, run_audit
from curator.errors import Cancelled, CuratorError
from curator.jobs import Progress
from tests.support.datasets import mtcnn_record, write_examples
from tests.support.documents import drop, setting, write_shards


@pytest.fixture
def planted(opened, request):
    return opened(request.config.rootpath / "tests/data/planted-faults/train.record")


def listed(findings):
    return [
        (f.check, f.record, f.object, f.message)
        for name in findings.counts()
        for f in findings.of_check(name)
    ]


def test_column_checks_are_reported_first(planted):
    reports = []
    audit = run_audit(planted, report=reports.append)
    assert reports[0].counts() and not any(CHECKS[name].needs_pixels for name in reports[0].counts())
    assert listed(reports[-1]) == listed(audit.findings)


def test_rechecking_agrees_with_checking_afresh(planted):
    audit = run_audit(planted)
    before, snapshot = listed(audit.findings), planted
    for edit in (setting([1], {"image/object/bbox/xmax": [0.1], "image/width": 5}), drop([13, 33, 34])):
        snapshot = snapshot.plus(edit)
        audit = audit.rechecked(snapshot, edit.records)
        assert listed(audit.findings) == listed(run_audit(snapshot).findings) != before
    assert [finding.check for finding in audit.findings.of_record(1)] == [
        "image-size-mismatch",
        "box-reversed",
    ]
    assert listed(audit.rechecked(planted, [1, 13, 33, 34]).findings) == before


def test_dismissed_findings_are_left_out(planted, opened):
    findings = run_audit(planted).findings
    rest = findings.without({"box-empty": np.array([12]), "duplicate-exact": np.array([34])})
    assert set(findings.records()) - set(rest.records()) == {12, 34}
    assert (rest.of_record(12), rest.groups("duplicate-exact")) == ([], [])
    sorted_ = run_audit(opened([{"label": n // 30} for n in range(60)])).findings
    assert sorted_.counts() and not sorted_.without({"labels-sorted": np.array([WHOLE_DATASET])}).counts()


def test_a_fix_that_would_change_nothing_says_so(planted):
    with pytest.raises(CuratorError, match="would change nothing"):
        fix(planted, run_audit(planted).findings, "box-outside", records=[1])


def test_signatures_are_cached_and_a_spoilt_cache_is_replaced(planted):
    first = listed(run_audit(planted).findings)
    [cached] = folders.cache("scans").iterdir()
    inode = cached.stat().st_ino
    assert listed(run_audit(planted).findings) == first
    assert cached.stat().st_ino == inode
    cached.write_bytes(cached.read_bytes()[:500])
    assert listed(run_audit(planted).findings) == first


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_records_are_numbered_across_shards(found, tmp_path, compression):
    folder = write_shards(tmp_path / "shards", compression=compression)
    write_examples(folder / "train-00002-of-00003", [mtcnn_record(50, 12), mtcnn_record(5, 12)], compression)
    assert found(folder) == {"duplicate-exact": [5, 9], "label-overlap-mismatch": [0, 4]}


def test_it_can_be_cancelled(planted):
    with pytest.raises(Cancelled):
        run_audit(planted, Progress(cancelled=lambda: True))


def test_the_manual_lists_every_check_and_fix(request):
    manual = (request.config.rootpath / "docs/checks.md").read_text("utf-8")
    for check in CHECKS.values():
        [row] = [line for line in manual.splitlines() if line.startswith(f"| `{check.name}` |")]
        assert all(part in row for part in (check.severity, *(each.title for each in check.fixes)))
