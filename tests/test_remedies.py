"""Messages from the core name no flag and no widget. Each front end adds its own."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import curator
from curator.cli.remedies import FLAGS
from curator.errors import CuratorError, Note, Remedy, explain, naming
from tests.support.datasets import detection_record, write_examples

PACKAGE = Path(curator.__file__).parent
FRONT_ENDS = {"cli", "gui", "api"}
WRITE_COMMANDS = {"batch/command_line.py", "export/presets.py"}
FLAG = re.compile(r"(?<![\w-])(?<!var\()--[a-z][a-z-]*[a-z](?![\w:-])|`curator [a-z]")
WIDGET = re.compile(
    r"under Features|layout editor|on the window|\b(dialog|menu|panel|button|toolbar|checkbox|tick)\b"
    r"|\b[A-Z][a-z]+( [A-Z][a-z]+)*…|\bCtrl\+|\bFix All\b|\bSave As\b"
)


def texts(source):
    """The strings in some code that are not documentation."""
    tree = ast.parse(source)
    documentation = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in documentation:
            yield node.value


def offences(source):
    return [text for text in texts(source) if FLAG.search(text) or WIDGET.search(text)]


def test_the_core_names_no_flag_and_no_widget():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE)
        if name.parts[0] not in FRONT_ENDS and name.as_posix() not in WRITE_COMMANDS:
            found[name.as_posix()] = offences(path.read_text(encoding="utf-8"))
    assert len(found) > 100
    assert {name: texts for name, texts in found.items() if texts} == {}


@pytest.mark.parametrize("text", ["Allow it (--allow-loss).", "Correct it under Features.", "Use Export…"])
def test_the_scan_finds_what_it_looks_for(text):
    assert offences(f"raise CuratorError(f'{{name}}: {text}')")


def test_the_command_line_has_a_flag_for_every_remedy():
    assert FLAGS.keys() == set(Remedy)


def test_a_remedy_survives_naming_and_the_trip_to_another_process():
    with pytest.raises(CuratorError) as refusal, naming("train"):
        raise CuratorError("Allow the loss.", remedy=Remedy.ALLOW_LOSS)
    error, note = pickle.loads(pickle.dumps((refusal.value, Note("Split it.", Remedy.SPLIT))))
    assert explain(error, FLAGS) == "train: Allow the loss (--allow-loss)."
    assert explain(note, FLAGS) == "Split it (--split)."
    assert explain(note, {}) == "Split it."


def test_the_api_names_its_keyword_once(tmp_path):
    source = write_examples(tmp_path / "train", map(detection_record, range(2)))
    (tmp_path / "taken").write_text("mine")
    with curator.open(source) as records, pytest.raises(CuratorError) as refusal, records.edit(0):
        records.export(tmp_path / "taken")
    assert str(refusal.value).endswith("or overwrite it (overwrite=True).")
