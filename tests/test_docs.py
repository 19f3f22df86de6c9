"""The manual's commands, examples and links work."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import curator
from curator.cli.app import COMMANDS
from curator.sample import write_sample
from tests.support.datasets import datum, write_lmdb

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NEEDS_A_SERVER = re.compile(r"://|--scheduler")


def commands_in(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("curator ") and not NEEDS_A_SERVER.search(line)]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def annotation_sets(drawn, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    with curator.open(drawn) as data:
        data.take(range(3)).export(folder / "VOC2012", format="voc")
        data.take(range(3)).export(folder / "COCO2017", format="coco", split={"val2017": 1})
    written = folder / "COCO2017" / "annotations" / "val2017.json"
    results = [label | {"score": 0.9} for label in json.loads(written.read_text())["annotations"]]
    (folder / "results.json").write_text(json.dumps(results))
    written.rename(written.with_name("instances_val2017.json"))
    return folder


@pytest.fixture
def folder(drawn, annotation_sets, tmp_path):
    """The sample, under each name that the manual uses."""
    for name in ("sample.tfrecord", "train.tfrecord", "train.record", "train/a.tfrecord", "val/a.tfrecord"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(drawn, tmp_path / name)
    shutil.copy(drawn.with_name("label_map.pbtxt"), tmp_path)
    shutil.copytree(annotation_sets, tmp_path, dirs_exist_ok=True)
    (tmp_path / "people.proto").write_text('syntax = "proto3"; message Person { string name = 1; }')
    (tmp_path / "people.bin").write_bytes(b"\n\3Ada")
    write_lmdb(tmp_path / "train_lmdb", map(datum, range(3)))
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_commands_run(page, folder):
    for line in commands_in(page):
        words = shlex.split(line, comments=True)
        assert words[1] in COMMANDS, f"{line} would open the window, and never end"
        result = subprocess.run(
            [sys.executable, "-m", *words], cwd=folder, capture_output=True, text=True, check=False
        )
        assert result.returncode in ((0, 1) if words[1] == "check" else (0,)), f"{line}\n{result.stderr}"
        assert "Traceback" not in result.stderr


def test_python_examples_run(folder):
    examples = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert len(examples) >= 2
    for example in examples:
        subprocess.run([sys.executable, "-c", example], cwd=folder, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert not [page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme]


def test_the_architecture_page_names_real_files_and_every_folder_of_the_window():
    page = (ROOT / "docs" / "dev" / "architecture.md").read_text("utf-8")
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", page)) - {"curator/"}
    assert not [path for path in paths if not (ROOT / "curator" / path).exists()]
    folders = {f"gui/{each.parent.name}/" for each in (ROOT / "curator" / "gui").glob("*/__init__.py")}
    assert folders <= paths


def test_troubleshooting_quotes_real_messages():
    texts = [
        node.value
        for file in (ROOT / "curator").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    quotes = re.findall(r"\*\*“(.+?)”\*\*", (ROOT / "docs" / "troubleshooting.md").read_text("utf-8"))
    parts = [part.strip() for quote in quotes for part in quote.split("…")]
    assert parts
    assert not [part for part in parts if not any(part in text for text in texts)]
