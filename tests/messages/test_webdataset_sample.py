"""A sample's members and JSON as features, and patches that touch nothing else."""

import io
import json
import random
import tarfile

import numpy as np
import pytest

from curator.containers import Batch
from curator.dataset.columns.scanner import Scanner
from curator.errors import CannotHold, Malformed
from curator.layouts.layout import BoxSpec, ImageSpec, LabelSpec, Layout
from curator.messages import Feature, Kind
from curator.messages.webdataset import WebDatasetSample
from tests.support.columns import plain
from tests.support.datasets import features
from tests.support.tar_shards import photo, sample_payload

MESSAGE = WebDatasetSample()


def with_json(text):
    return sample_payload([("a.jpg", photo()), ("a.json", text.encode())])


def contents(payload):
    with tarfile.open(fileobj=io.BytesIO(payload + bytes(1024))) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive}


def shown(payload, message=MESSAGE):
    return {name: feature.values.tolist() for name, feature in message.decode(payload).items()}


def test_members_and_json_values_are_features():
    facts = {"image": "a.jpg", "ok": True, "size": {"w": 4}, "faces": [{"box": [1, 2]}, {"box": [3, 4.5]}]}
    members = [("d/a.PNG", b"mask"), ("d/a.jpg", b"photo"), ("d/a.cls", b"7\n"), ("d/a.json", facts)]
    members += [("d/a.meta.json", {"id": 2**70, "none": None}), ("d/a.bad.json", b"{")]
    assert shown(sample_payload(members)) == {
        "__key__": [b"d/a"],
        "png": [b"mask"],
        "image": [b"photo"],
        "cls": [7],
        "bad.json (not JSON)": [b"{"],
        "json/image": [b"a.jpg"],
        "ok": [1],
        "size/w": [4],
        "faces/box": [1, 2, 3, 4.5],
        "meta.json/id": [b"%d" % 2**70],
        "meta.json/none": [],
    }


def test_json_past_the_depth_limit_stays_bytes_and_a_repeated_field_is_malformed():
    assert shown(with_json("[" * 40 + "1" + "]" * 40))["json"][0].startswith(b"[[[")
    with pytest.raises(Malformed, match="two members"):
        MESSAGE.decode(sample_payload([("a.jpg", b""), ("a.JPG", b"")]))


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        (
            '{ "a":1.50,"s" : "\\u00e9/é", "b":[1E2, 3] }\n',
            {"b": [100.0, 4.0]},
            '{ "a":1.50,"s" : "\\u00e9/é", "b":[1E2, 4] }\n',
        ),
        ('\ufeff{"a": "é",\r\n "b": true}', {"b": 0}, '\ufeff{"a": "é",\r\n "b": false}'),
        (
            '{"b": [[1.0, 2.00], [3, 4], [5.10, 6]]}',
            {"b": [1.0, 2.0, 5.1, 6.0]},
            '{"b": [[1.0, 2.00], [5.10, 6]]}',
        ),
        ('{"b": [[1,2]]}', {"b": [1, 2, 3, 4]}, '{"b": [[1,2], [3,4]]}'),
        ('{"b": [[1,2]]}', {"b": []}, '{"b": []}'),
        ('{"face_bboxes": []}', {"face_bboxes": [1, 2, 3, 4]}, '{"face_bboxes": [[1, 2, 3, 4]]}'),
        ('{"a": null, "b": NaN}', {"a": "x"}, '{"a": "x", "b": NaN}'),
        ('{"a": 1, "b": 2, "c": 3}', {"b": None, "d/e": 0.1}, '{"a": 1, "c": 3, "d/e": 0.1}'),
        ('{"a": {"b": 1}}', {"a/c": 2}, '{"a": {"b": 1, "c": 2}}'),
        ("{}", {"a": 1}, '{"a": 1}'),
        ('[{"x": 1, "n": null}, {"x": 2.50, "n": null}]', {"json/x": [2.5]}, '[{"x": 2.50, "n": null}]'),
        (
            '[{"x": [1], "n": "a"}]',
            {"json/x": [1, 2], "json/n": ["a", "b"]},
            '[{"x": [1], "n": "a"}, {"x": [2], "n": "b"}]',
        ),
    ],
)
def test_only_the_edited_text_changes(before, changes, after):
    record = {
        name: None if values is None else features({name: values})[name] for name, values in changes.items()
    }
    assert MESSAGE.patch(with_json(before), record) == with_json(after)


def test_an_empty_list_takes_the_shape_and_kind_that_other_samples_show():
    full = with_json('{"faces": [{"box": [0.5, 1], "name": "a"}], "flat_boxes": [1, 2, 3, 4]}')
    empty = with_json('{"faces": [], "flat_boxes": []}')
    message = MESSAGE.fitted_to([empty, full])
    assert message.decode(empty)["faces/box"].kind is Kind.FLOAT
    record = message.decode(full)
    assert message.patch(empty, record) == full
    assert message.patch(full, message.decode(empty)) == empty


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rows": [1, 2, 3]}, "divided evenly"),
        ({"__key__": "a.b"}, "no dot"),
        ({"image": [b"a", b"b"]}, "one bytes value"),
        ({"inner": 1}, "read back the same"),
    ],
)
def test_what_has_no_place_is_refused(changes, cause):
    with pytest.raises(CannotHold, match=cause):
        MESSAGE.patch(with_json('{"rows": [[1, 2]], "inner": {"a": 1}}'), features(changes))


@pytest.mark.parametrize("form", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_long_names_survive_a_patch_and_a_new_format_renames_the_image(form):
    key = "é" * 70 + "/" + "k" * 120
    payload = sample_payload([(f"{key}.cls", b"1\n"), (f"{key}.jpg", photo())], form)
    relabelled = MESSAGE.patch(payload, features({"cls": 25}))
    assert relabelled == sample_payload([(f"{key}.cls", b"25\n"), (f"{key}.jpg", photo())], form)
    png = photo(format_="png")
    assert contents(MESSAGE.patch(payload, features({"image": png, "__key__": "b"}))) == {
        "b.cls": b"1\n",
        "b.png": png,
    }


def test_a_size_in_a_pax_header_is_patched_too():
    info = tarfile.TarInfo("a.txt")
    info.size = 3
    info.pax_headers = {"size": "3"}
    payload = info.tobuf() + b"old".ljust(512, b"\0")
    assert contents(MESSAGE.patch(payload, features({"txt": b"x" * 600}))) == {"a.txt": b"x" * 600}


def test_binary_features_of_any_name_become_members():
    record = features({"__key__": "a", "Objects/Mask": [photo(format_="png"), b"\xff"], "txt": "hello"})
    payload = MESSAGE.encode(record)
    assert list(contents(payload)) == ["a.%4fbjects%2f%4dask#0.png", "a.%4fbjects%2f%4dask#1.bin", "a.txt"]
    assert MESSAGE.decode(payload) == record


def test_a_new_sample_has_the_members_that_the_others_have():
    members = [("a.jpeg", photo()), ("a.png", photo(1, "png")), ("a.index", b"4"), ("a.mp3", b"\xff")]
    payload = sample_payload(members)
    message = MESSAGE.fitted_to([payload])
    assert contents(message.encode(message.decode(payload))) == dict(members)


def random_json(rng, depth=0):
    makers = [lambda: rng.randrange(-5, 5), rng.random, lambda: rng.choice(["", "é", '"\\', "\0"])]
    choice = rng.randrange(6 if depth < 3 else 3) if depth else 5
    if choice < 3:
        return makers[choice]()
    if choice == 3:
        return [rng.choice([None, True, 1, 2.5]) for _ in range(rng.randrange(4))]
    if choice == 4:
        return [random_json(rng, depth + 1) for _ in range(rng.randrange(3))]
    return {key: random_json(rng, depth + 1) for key in rng.sample("abcd", rng.randrange(4))}


def test_any_json_is_patched_as_asked_or_refused():
    rng = random.Random(0)
    patched = 0
    for _ in range(400):
        text = json.dumps(random_json(rng), indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)
        payload = sample_payload([("a.cls", b"1"), ("a.json", text.encode())])
        before = shown(payload)
        name = rng.choice([*list(before)[2:], "new"])
        values = [rng.randrange(100, 200) for _ in range(rng.choice([len(before.get(name, "x")), 1, 4]))]
        try:
            after = MESSAGE.patch(payload, {name: Feature.of_ints(values)})
        except CannotHold:
            assert len(values) != len(before[name])
            continue
        patched += 1
        filled = {key: str(each) for key, each in (before | {name: values}).items() if each}
        assert {key: str(each) for key, each in shown(after).items() if each} == filled
    assert patched > 300


@pytest.mark.parametrize("seed", range(8))
def test_the_quick_scan_gives_the_columns_of_the_plain_one(seed):
    rng = random.Random(seed)
    payloads = []
    for number in range(40):
        facts = {"bbox": rng.choice([[], [[1, 2, 30, 40]], [[1.5, 2, 9, 9], [0, 0, 5, 5]]]), "none": None}
        facts |= {"text": rng.choice(["", "é", "a\nb", "\0", "\ud800", "x" * 2000]), "long": [1] * 600}
        facts |= {"big": 2 ** rng.choice([3, 70 if seed % 2 else 4])} | (random_json(rng) if seed > 2 else {})
        facts |= {f"own {number} {at}": at for at in range(2 if seed == 7 else 0)}
        members = [("a.cls", b"%d" % number), ("a.json", facts), ("a.jpg", photo(number))]
        payloads.append(sample_payload(members[: rng.choice([3, 3, 3, 2])]) if number != 9 else b"?")
    message = MESSAGE.fitted_to(payloads[: 1 + seed * 3])
    layout = Layout("a", image=ImageSpec("image"), label=LabelSpec("cls"), boxes=BoxSpec(("bbox",), "pixels"))
    scanner = Scanner(message, layout)
    numbers = np.arange(len(payloads))
    quick = scanner.scan([Batch.of(0, payloads)], numbers, payloads.__getitem__)
    assert plain(quick) == plain(scanner.decode(numbers, payloads))
    assert quick.records["vectorised"].to_pylist().count(True) > 10
