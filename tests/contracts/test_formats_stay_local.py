"""Only a format's own file names it. All other code asks the registries and the traits."""

import ast
import sys
from pathlib import Path

import pytest

import curator
from curator.containers import CONTAINERS
from curator.messages.registry import MESSAGES

ROOT = Path(curator.__file__).parent
CONTAINER_NAMES = {text for container in CONTAINERS for text in (container.name, container.data_file) if text}
MESSAGE_NAMES = {message.name for message in MESSAGES}
# These are also plain words, or the names of layouts and features. They count where they meet a format.
PLAIN_WORDS = {"single", "image", "other", "blob", "net", "event", "datum", ".bin"}
PLAIN_WORDS |= {
    "parquet",
    ".parquet",
    "arrow",
    ".arrow",
    "row",
}  # Tables without pixels are written in them too.
SUFFIXES = tuple({container.suffix for container in CONTAINERS} - PLAIN_WORDS)
MESSAGE_CLASSES = {type(message).__name__ for message in MESSAGES}
CONTAINER_MODULES = {
    name
    for name, module in list(sys.modules.items())
    if name.startswith("curator.") and any(getattr(module, "FORMAT", None) is each for each in CONTAINERS)
}
FORMAT_MODULES = CONTAINER_MODULES | {type(message).__module__ for message in MESSAGES}
ALSO_ALLOWED = {
    "curator.containers",
    "curator.containers.registry",
    "curator.containers.working_files",
    "curator.messages.registry",
    "curator.sample.dataset",  # It is a TFRecord by design.
    "curator.export.conversion.datums",  # The Datum's own part of exporting.
}


def names_in(source):
    """The line and the text of each place in this source that names a format."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and _is_format_name(node.value):
            yield node.lineno, node.value
        elif isinstance(node, ast.Compare | ast.Call) and _tests_a_format(node):
            yield node.lineno, ast.unparse(node)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                is_module = {node.module, f"{node.module}.{alias.name}"} & CONTAINER_MODULES
                is_class = node.module in FORMAT_MODULES and alias.name in MESSAGE_CLASSES
                if is_module or is_class:
                    yield node.lineno, f"{node.module}.{alias.name}"


def _is_format_name(value):
    return value in (CONTAINER_NAMES | MESSAGE_NAMES) - PLAIN_WORDS or str(value).endswith(SUFFIXES)


def _tests_a_format(node):
    """Whether it compares something of a message, container or format with a name, or makes a `Form`."""
    if isinstance(node, ast.Compare):
        subjects = [node.left, *node.comparators]
        operands = subjects
    else:
        subjects = [node.func]
        operands = node.args
    subject_words = ("message", "message.name", "container", "container.name", "plan.format", "Form")
    texts = [ast.unparse(each).removesuffix(".endswith").removesuffix(".startswith") for each in subjects]
    if not any(text == word or text.endswith("." + word) for text in texts for word in subject_words):
        return False
    constants = {
        each.value for operand in operands for each in ast.walk(operand) if isinstance(each, ast.Constant)
    }
    return bool(constants & (CONTAINER_NAMES | MESSAGE_NAMES))


def test_no_format_is_named_outside_its_own_file():
    found = []
    for file in sorted(ROOT.rglob("*.py")):
        module = ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")
        is_in_own_folder = module.rpartition(".")[0] in CONTAINER_MODULES | {"curator.save.side_files"}
        if (
            module not in FORMAT_MODULES | ALSO_ALLOWED
            and not is_in_own_folder
            and "generated" not in file.parts
        ):
            places = sorted(set(names_in(file.read_text("utf-8"))))
            found += [f"{file.relative_to(ROOT)}:{line}: {text}" for line, text in places]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "source",
    [
        'suffixes = {"lmdb": 1}',
        'folder.glob("*.tfrecord")',
        'form.container != "single"',
        'dataset.message.name in ("blob", "net")',
        'sample.message.endswith("datum")',
        'create(path, Form("single"))',
        "from curator.containers.lmdb import lock_file",
        "from curator.containers import leveldb",
        "from curator.messages.caffe import Datum",
    ],
)
def test_the_scan_sees_each_way_of_naming_one(source):
    assert list(names_in(source))
