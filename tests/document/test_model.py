"""Random sittings, against a model that keeps a whole copy of the dataset for every step."""

import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

from curator.document import Edit, Rename, Step
from curator.document.operations import Add, Drop, PaintMask
from curator.document.pending import pending_edits, revert
from curator.document.query import query_for
from curator.geometry import Mask
from curator.layouts.painting import Stroke
from curator.messages import EXAMPLE, Feature
from curator.save.in_place import Save, save, stage_save
from tests.support.datasets import features, write_examples
from tests.support.documents import on_disk, recovered, setting, shown, tree
from tests.support.masks import opened, png

NAMES = ["a", "b", "c", "d"]
BLANK = png(np.zeros((4, 6), np.uint8))


@dataclass(frozen=True)
class Action:
    kind: str
    records: tuple
    name: str = ""
    value: object = None

    def edit(self):
        if self.kind == "set":
            return setting(self.records, {self.name: self.value})
        operation = Rename(self.name, self.value) if self.kind == "rename" else Drop(self.value)
        return Edit.on(self.kind, self.records, operation)

    def on(self, state):
        records, dropped = [dict(record) for record in state[0]], set(state[1])
        for number in self.records:
            if self.kind == "drop":
                (dropped.add if self.value else dropped.discard)(number)
            elif self.kind == "set":
                records[number][self.name] = self.value
            elif self.name in records[number]:
                records[number][self.value] = records[number].pop(self.name)
        return records, dropped


def plain(payload):
    return {name: feature.values.tolist() for name, feature in EXAMPLE.decode(payload).items()}


class Sitting:
    def __init__(self, folder, seed, drops):
        self.random, self.folder, self.drops = random.Random(seed), folder, drops
        self.disk = [self.first_record(number) for number in range(9)]
        for shard in range(3):
            path = folder / f"train-{shard:05d}-of-00003"
            write_examples(path, self.disk[shard * 3 : shard * 3 + 3], "gzip" if seed % 3 == 0 else "none")
        self.document = recovered(folder)
        self.titles = [self.document.layout.title]
        self.cursor = 0
        self.forget_history()

    def first_record(self, number):
        return {"a": [number], "b": [-number], "list": [0, 1, 2], "pad": [bytes(range(200))], "m": [BLANK]}

    def forget_history(self):
        self.titles = [self.titles[self.cursor]]
        self.states, self.actions, self.cursor = [(self.disk, set())], [], 0

    @property
    def count(self):
        return len(self.states[self.cursor][0])

    def add(self):
        new = [
            {"a": [self.random.randrange(100)], "list": [0, 1, 2], "m": [BLANK]}
            for _ in range(self.random.randint(1, 3))
        ]
        numbers = tuple(range(self.count, self.count + len(new)))
        operation = Add(tuple(EXAMPLE.encode(features(record)) for record in new), ("",) * len(new))
        records, dropped = self.states[self.cursor]
        self.push(Edit.on("Add", numbers, operation), Action("add", numbers), ([*records, *new], dropped))

    def filter(self):
        snapshot = self.document.snapshot
        records, dropped = self.states[self.cursor]
        wanted = [n for n, record in enumerate(records) if record["list"][0] == 0 and n not in dropped]
        assert query_for(snapshot).select('"list"[1] = 0 and not dropped').tolist() == wanted

    @property
    def kept(self):
        records, dropped = self.states[self.cursor]
        return [record for number, record in enumerate(records) if number not in dropped]

    def push(self, edit, action, state, title=None):
        """`title` is that of the layout from now on, if the edit changes it."""
        self.document.apply(edit)
        self.titles[self.cursor + 1 :] = [title or self.titles[self.cursor]]
        self.states[self.cursor + 1 :], self.actions[self.cursor :] = [state], [action]
        self.cursor += 1

    def act(self, kind, name="", value=None):
        count = self.count
        size = 1 if kind == "drop" or self.random.random() < 0.5 else self.random.randint(1, count)
        action = Action(kind, tuple(self.random.sample(range(count), size)), name, value)
        self.push(action.edit(), action, action.on(self.states[self.cursor]))

    def edit(self):
        self.act("set", self.random.choice(NAMES), [self.random.choice([-1, 0, 1, 300, 2**40])])

    def set_item(self):
        number = self.random.randrange(self.count)
        values = list(self.states[self.cursor][0][number]["list"])
        values[self.random.randrange(3)] += 1
        step = Step.changing(number, self.document.snapshot.record(number), {"list": Feature.of_ints(values)})
        assert step.operation.key == "set-items"
        action = Action("set", (number,), "list", values)
        self.push(Edit("Set item", (step,)), action, action.on(self.states[self.cursor]))

    def paint(self):
        number, left, top, value = map(self.random.randrange, (self.count, 5, 3, 256))
        plane = np.array(opened(self.states[self.cursor][0][number]["m"][0]))
        plane[top : top + 2, left : left + 2] = value
        stroke = Stroke("m", 0, (6, 4), Mask(np.ones((2, 2), bool), left, top), (value,))
        action = Action("set", (number,), "m", [png(plane)])
        self.push(Edit.on("Paint", number, PaintMask(stroke)), action, action.on(self.states[self.cursor]))

    def change_layout(self):
        """Choose a layout, or change it together with a record."""
        title = f"Layout {self.random.random()}"
        layout = replace(self.document.layout, title=title)
        if self.random.random() < 0.5:
            action = Action("layout", ())
            edit = Edit("Layout", layout=layout, needs_saving=False)
        else:
            action = Action("set", (0,), "c", [7])
            edit = replace(action.edit(), layout=layout)
        self.push(edit, action, action.on(self.states[self.cursor]), title)

    def rename(self):
        self.act("rename", *self.random.sample(NAMES, 2))

    def drop(self):
        if self.drops and len(self.kept) > 2:
            self.act("drop", value=self.random.random() < 0.7)

    def revert(self):
        """Where no later edit has the same records, the outcome is that of never having made it."""
        done = self.document.history.done
        for edit in pending_edits(self.document.snapshot):
            at = done.index(edit)
            numbers = self.actions[at].records
            if edit.layout or edit.additions:
                continue
            if not any(set(numbers) & set(later.records) for later in self.actions[at + 1 : self.cursor]):
                (old, was_dropped), (records, dropped) = self.states[at], self.states[self.cursor]
                state = (
                    [old[n] if n in numbers else record for n, record in enumerate(records)],
                    (dropped - set(numbers)) | (was_dropped & set(numbers)),
                )
                self.push(
                    revert(self.document.snapshot, edit), replace(self.actions[at], kind="revert"), state
                )
                return

    def undo(self):
        assert bool(self.document.undo()) == (self.cursor > 0)
        self.cursor = max(self.cursor - 1, 0)

    def redo(self):
        assert bool(self.document.redo()) == (self.cursor < len(self.actions))
        self.cursor = min(self.cursor + 1, len(self.actions))

    def save(self):
        save(self.document)
        self.saved()

    def abandon_save(self):
        running = Save(self.document)
        for step in (running.stage, running.journal)[: self.random.randrange(3)]:
            step()
        running.abandon()

    def saved(self):
        self.disk = self.kept
        if self.states[self.cursor][1]:
            self.forget_history()
            return
        # Records that are on disk keep their place when their adding is undone, and count as dropped.
        for at, (records, dropped) in enumerate(self.states[: self.cursor]):
            later = range(len(records), len(self.disk))
            added = [next(state[n] for state, _ in self.states if n < len(state)) for n in later]
            self.states[at] = ([*records, *added], dropped | set(later))

    def reopen(self):
        """Closing writes nothing to the journal, so this is also what a crash between edits leaves."""
        self.document.close()
        self.document = recovered(self.folder)
        if not self.document.history.is_modified:
            self.forget_history()

    def crash_in_save(self):
        staged = stage_save(self.document.begin_save())
        self.document.expect(staged.receipt)
        if self.random.random() < 0.5:
            staged.commit().close()
            self.saved()
        staged.discard()
        self.reopen()

    def run(self, moves):
        for move in self.random.choices(moves, k=50):
            getattr(self, move)()
            assert list(map(plain, shown(self.document))) == self.kept, move
            assert list(map(plain, on_disk(self.folder))) == self.disk, move
            assert self.document.layout.title == self.titles[self.cursor], move
            assert self.document.history.is_modified or self.kept == self.disk


EDITING = ["edit", "edit", "edit", "rename", "drop", "revert", "undo", "undo", "redo", "save"]
EDITING += ["set_item", "paint", "paint", "change_layout", "abandon_save"]
ADDING = ["add", "add", "undo", "undo", "save", "filter"]


@pytest.mark.parametrize("seed", range(10))
def test_the_document_and_the_disk_follow_the_model(tmp_path, seed):
    sitting = Sitting(tmp_path / "data", seed, drops=True)
    sitting.run([*EDITING, "reopen", "crash_in_save"])
    sitting.document.close()
    assert list(tmp_path.iterdir()) == [tmp_path / "data"]


@pytest.mark.parametrize("seed", range(12))
def test_added_records_follow_the_model(tmp_path, seed):
    sitting = Sitting(tmp_path / "data", seed, drops=seed % 2 == 0)
    sitting.run([*EDITING, *ADDING, "reopen", "crash_in_save"])
    sitting.document.close()


@pytest.mark.parametrize("seed", range(5))
def test_undoing_everything_restores_the_original_bytes_across_saves_and_a_crash(tmp_path, seed):
    sitting = Sitting(tmp_path / "data", seed, drops=False)
    original = tree(tmp_path)
    sitting.run(EDITING)
    sitting.add()
    sitting.save()
    sitting.edit()
    sitting.reopen()
    with sitting.document as document:
        while document.undo():
            pass
        save(document)
    assert tree(tmp_path) == original
