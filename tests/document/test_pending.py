import pytest

from curator.document.pending import around, pending_edits, revert
from curator.errors import CuratorError
from curator.save.in_place import save
from tests.support.datasets import write_examples
from tests.support.documents import recovered, setting


@pytest.fixture
def document(tmp_path):
    with recovered(write_examples(tmp_path / "train", [{"list": [1, 2, 3]}])) as document:
        yield document


def values(snapshot):
    return snapshot.record(0)["list"].values.tolist()


def test_only_unsaved_edits_are_listed_each_with_its_before_and_after(document):
    document.apply(setting(0, {"list": [4]}))
    save(document)
    document.apply(edit := setting(0, {"list": [5]}))
    assert list(pending_edits(document.snapshot)) == [edit]
    assert list(map(values, around(document.snapshot, edit))) == [[4], [5]]


def test_reverting_keeps_what_a_later_edit_did_to_the_same_list(document):
    document.apply(earlier := setting(0, {"list": [9, 2, 3]}))
    document.apply(later := setting(0, {"list": [9, 2, 7]}))
    document.apply(revert(document.snapshot, earlier))
    assert (values(document.snapshot), list(pending_edits(document.snapshot))) == ([1, 2, 7], [later])
    document.undo()
    assert values(document.snapshot) == [9, 2, 7]


def test_reverting_under_an_edit_that_resized_the_list_is_refused(document):
    document.apply(earlier := setting(0, {"list": [9, 2, 3]}))
    document.apply(setting(0, {"list": [9, 2]}))
    with pytest.raises(CuratorError, match="Revert that one first"):
        revert(document.snapshot, earlier)
