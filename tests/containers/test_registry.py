import pickle
import shutil
from contextlib import closing

import pytest

from curator.containers import Form, Unrecognised, create, open_source
from curator.errors import CuratorError
from curator.messages import encode_example
from tests.support.datasets import datum, features, write_examples
from tests.support.messages import blob, net, png
from tests.support.sources import survey


@pytest.mark.parametrize(
    ("form", "name"),
    [("zip", "zip archive"), ("tar", "tar archive"), ("gztar", "tar archive"), ("bztar", "bzip2")],
)
def test_archives_are_named(tmp_path, form, name):
    write_examples(tmp_path / "set" / "a.tfrecord", [{"x": 1}] * 3)
    shutil.move(shutil.make_archive(tmp_path / "archive", form, tmp_path / "set"), tmp_path / "data")
    with pytest.raises(Unrecognised, match=name):
        open_source(tmp_path / "data")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "LFS"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"x^2 begins like ZLIB\n", "is text"),
        (pickle.dumps({"a": 1}), "pickle"),
        (png(), "an image"),
        (bytes(999), "in no format .* TFRecord"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_accidents_are_named(tmp_path, content, name):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(Unrecognised, match=f"data .*{name}"):
        open_source(tmp_path / "data")


def test_a_message_alone_is_one_record(tmp_path):
    examples = [encode_example(features({"x": bytes(size)})) for size in range(0, 70_000, 997)]
    for payload in [datum(), datum(dialect="tutorial"), net(), blob(3, 9).SerializeToString(), *examples]:
        (tmp_path / "data").write_bytes(payload)
        with closing(open_source(tmp_path / "data")) as source:
            assert source.form == Form("single")
        assert survey(tmp_path / "data") == ([payload], [])


@pytest.mark.parametrize("count", [0, 2])
def test_a_single_message_file_holds_exactly_one(tmp_path, count):
    with pytest.raises(CuratorError, match="one record"), create(tmp_path / "data", Form("single")) as writer:
        for _ in range(count):
            writer.write(datum())
