"""Work is counted in calls, so that these tests hold on a busy machine."""

import cProfile
import json
import pickle
import pstats
import random
import tracemalloc

import pytest

from curator.document import Drop, Edit
from curator.document.edit_list import EditList
from curator.document.edits import in_force
from curator.document.edits_file import read_edits
from curator.document.history import History
from curator.document.operations import Cancel
from curator.document.pending import pending_edits, revert
from curator.messages import first
from tests.support.datasets import write_examples
from tests.support.documents import drop, recovered, setting


@pytest.fixture
def document(tmp_path):
    with recovered(write_examples(tmp_path / "data", [{"id": 0}] * 600)) as document:
        yield document


def calls(work):
    profile = cProfile.Profile()
    profile.runcall(work)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "make",
    [
        lambda n: setting(n, {"id": n}),
        lambda n: setting(0, {"id": n}),
        lambda n: setting([0, n], {"id": n}),
        drop,
    ],
)
def test_editing_undoing_and_reading_cost_the_same_late_as_early(document, make):
    def cycle():
        document.apply(make(599))
        document.undo()
        document.redo()
        document.undo()
        document.snapshot.payload(0)

    costs = []
    for numbers in (range(1, 40), range(40, 552)):
        for number in numbers:
            document.apply(make(number))
        costs.append(calls(cycle))
    assert costs[1] < 1.2 * costs[0]


def test_random_edits_and_undos_agree_with_a_plain_list(document):
    rng = random.Random(0)
    states = [({}, set())]
    for turn in range(1, 900):
        if rng.random() < 0.3 and document.undo():
            states.pop()
        else:
            values, dropped = states[-1]
            records = rng.sample(range(50), rng.choice([1, 2, 40]))
            kind = rng.choice(["set", "set", "drop", "restore"])
            if kind == "set":
                document.apply(setting(records, {"id": turn}))
                values = values | dict.fromkeys(records, turn)
            else:
                document.apply(Edit.on(kind, records, Drop(kind == "drop")))
                dropped = dropped | set(records) if kind == "drop" else dropped - set(records)
            states.append((values, dropped))
        values, dropped = states[-1]
        number = rng.randrange(50)
        assert first(document.snapshot.record(number), "id") == values.get(number, 0)
        assert document.snapshot.dropped.tolist() == sorted(dropped)
    sent = pickle.loads(pickle.dumps(document.snapshot.overlay))
    dataset = document.dataset
    assert sent.replay(dataset.message, 3, dataset.payload(3)) == document.snapshot.payload(3)


def test_an_edits_file_keeps_few_images_and_still_builds_on_its_earlier_lines(tmp_path):
    data = write_examples(tmp_path / "data", [{"blob": bytes(1 << 20), "id": 0}] * 80)
    lines = [{"record": n, "op": "rename", "feature": "id", "to": "old"} for n in range(80)]
    lines.append({"record": 0, "op": "rename", "feature": "old", "to": "older"})
    path = tmp_path / "edits.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    with recovered(data) as document:
        tracemalloc.start()
        edit = read_edits(path, document.snapshot)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        document.apply(edit)
        assert set(document.snapshot.record(0)) == {"blob", "older"}
    assert peak < 50 << 20


def test_reverting_listing_and_comparing_cost_the_same_late_as_early(document):
    def cycle():
        earlier = document.history
        edit = setting(599, {"id": 1})
        document.apply(edit)
        assert pending_edits(document.snapshot)[-1] is edit
        assert 599 in document.history.touched
        assert document.history.difference(earlier) == ([], [edit])
        document.apply(revert(document.snapshot, edit))
        assert document.history.difference(earlier) == ([], [document.next_undo])
        document.undo()
        document.undo()

    costs = []
    for count in (300, 4 * 256):
        for number in range(count):
            document.apply(setting(number % 500, {"id": number}))
        cycle()
        costs.append(calls(cycle))
    assert costs[1] < 1.2 * costs[0]


def test_reverts_among_long_runs_of_edits_agree_with_never_having_made_them(document):
    rng = random.Random(1)
    made = []
    for turn in range(400):
        pending = pending_edits(document.snapshot)
        if pending and rng.random() < 0.2:
            edit = rng.choice(pending)
            made.append(Edit.on("Revert", edit.records, Cancel(edit.id)))
            document.apply(made[-1])
        elif rng.random() < 0.2 and document.undo():
            made.pop()
        else:
            records = rng.sample(range(40), rng.choice([1, 35]))
            dropping = Edit.on("Drop", records, Drop(rng.random() < 0.5))
            made.append(rng.choice([dropping, setting(records, {f"f{turn % 9}": turn})]))
            document.apply(made[-1])
        if turn % 4 == 0:
            kept = [edit for edit in in_force(made) if edit.cancels is None]
            expected = document.snapshot.with_history(History(EditList(kept), len(kept)))
            assert document.snapshot.payload(0) == expected.payload(0)
            assert document.snapshot.dropped.tolist() == expected.dropped.tolist()
