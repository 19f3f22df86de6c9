import codecs
import json
import pickle
import random
import subprocess
import sys

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message_factory import GetMessageClass

from curator.errors import CuratorError, Malformed, Remedy
from curator.messages import Feature, first
from curator.messages.schemas import best_fit, choose_message, load_schema
from curator.wire import MAX_NESTING, delimited
from tests.support.datasets import datum
from tests.support.refusals import refused_with

SCHEMA = """syntax = "proto3";
package people;
import "google/protobuf/timestamp.proto";
message Person { string name = 1; sint32 id = 2; Person parent = 3; google.protobuf.Timestamp born = 4; }
message Book { repeated Person people = 1; map<string, int32> counts = 2; }
message Numbers {
  repeated int32 a = 1; repeated sint64 b = 2; repeated uint32 c = 3; repeated fixed32 d = 4;
  repeated sfixed64 e = 5; repeated bool f = 6; repeated int64 g = 7 [packed = false];
}
"""
BOOK = delimited(1, delimited(1, b"Ada") + b"\x10\x03")


@pytest.fixture(scope="module")
def proto(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "book.proto"
    path.write_text(SCHEMA)
    return path


@pytest.fixture(scope="module")
def messages(proto):
    return {message.title: message for message in load_schema(proto)}


def test_the_message_that_explains_most_is_chosen(messages):
    assert list(messages) == ["Person", "Book", "Numbers"]
    assert best_fit([messages["Person"], messages["Book"]], [BOOK]) is messages["Book"]
    assert best_fit(list(messages.values()), [b"\xff"]) is None


def test_nested_values_are_edited_and_items_added(messages):
    book = pickle.loads(pickle.dumps(messages["Book"]))
    assert first(book.decode(BOOK), "people[0]/id") == -2
    changes = {f"people[{index}]/born/seconds": Feature.of_ints([index + 5]) for index in range(3)}
    theirs = GetMessageClass(book.descriptor).FromString(book.patch(BOOK, changes))
    assert [(each.name, each.born.seconds) for each in theirs.people] == [("Ada", 5), ("", 6), ("", 7)]


def test_a_field_is_removed_from_every_part_of_a_merged_message(messages):
    payload = delimited(3, b"\x10\x02") + delimited(3, delimited(1, b"x"))
    assert list(messages["Person"].decode(messages["Person"].patch(payload, {"parent/id": None}))) == [
        "parent/name"
    ]


@pytest.mark.parametrize("seed", range(8))
def test_every_integer_type_agrees_with_protobuf(messages, seed):
    rng, numbers = random.Random(seed), messages["Numbers"]
    signed, unsigned, wide = (-(2**31), 2**31 - 1), (0, 2**32 - 1), (-(2**63), 2**63 - 1)
    ranges = {"a": signed, "b": wide, "c": unsigned, "d": unsigned, "e": wide, "f": (False, True), "g": wide}
    values = {name: rng.choices(ends, k=rng.randint(1, 4)) for name, ends in ranges.items()}
    payload = GetMessageClass(numbers.descriptor)(**values).SerializeToString()
    record = {name: Feature.of_ints(each) for name, each in values.items()}
    assert (numbers.decode(payload), numbers.patch(b"", record)) == (record, payload)


def test_nesting_has_a_limit(messages):
    payload = b""
    for _ in range(MAX_NESTING * 30):
        payload = delimited(3, payload)
    with pytest.raises(Malformed, match="limit"):
        messages["Person"].decode(payload)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16")])
def test_a_schema_as_windows_saves_it(tmp_path, mark, encoding):
    (tmp_path / "book.txt").write_bytes(mark + SCHEMA.replace("\n", "\r\n").encode(encoding))
    assert len(load_schema(tmp_path / "book.txt")) == 3


def test_imports_are_sought_in_the_folders_above(tmp_path):
    (tmp_path / "api").mkdir()
    (tmp_path / "api" / "a.proto").write_text('syntax="proto3"; message A {}')
    (tmp_path / "api" / "b.proto").write_text('syntax="proto3"; import "api/a.proto"; message B { A a = 1; }')
    assert [message.title for message in load_schema(tmp_path / "api" / "b.proto")] == ["B", "A"]


def test_a_descriptor_set_needs_its_imports(messages, tmp_path):
    file, files = messages["Book"].descriptor.file, FileDescriptorSet()
    file.CopyToProto(files.file.add())
    (tmp_path / "set").write_bytes(files.SerializeToString())
    with pytest.raises(CuratorError, match="include_imports"):
        load_schema(tmp_path / "set")
    file.dependencies[0].CopyToProto(files.file.add())
    (tmp_path / "set").write_bytes(files.SerializeToString())
    assert len(load_schema(tmp_path / "set")) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('syntax="proto3";\nmessage A { Nope a = 1; }', 'bad.proto, line 2: "Nope" is not defined'),
        ('syntax="proto3";\nimport "gone.proto";', "gone.proto.* not found"),
        ("", "defines no message"),
    ],
)
def test_errors_are_in_plain_words(tmp_path, text, cause):
    (tmp_path / "bad.proto").write_text(text)
    with pytest.raises(CuratorError, match=cause):
        load_schema(tmp_path / "bad.proto")


def test_a_built_in_message_can_be_named():
    assert choose_message([datum(dialect="tutorial")], None, "datum").dialect == "tutorial"
    with refused_with(Remedy.SCHEMA):
        choose_message([], None, "Book")


def test_the_command_line_edits_a_message_of_the_users_own(proto, tmp_path):
    (tmp_path / "book").write_bytes(BOOK)
    edit = {"record": 0, "op": "set", "feature": "people[0]/name", "values": ["Eve"]}
    (tmp_path / "edits").write_text(json.dumps(edit))
    options = [
        "--proto",
        proto,
        "--message",
        "people.Book",
        "--edits",
        tmp_path / "edits",
        "-o",
        tmp_path / "out",
    ]
    subprocess.run([sys.executable, "-m", "curator", "export", tmp_path / "book", *options], check=True)
    assert (tmp_path / "out").read_bytes() == BOOK.replace(b"Ada", b"Eve")
