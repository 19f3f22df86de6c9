import random

import numpy as np
import pytest

from curator.errors import CuratorError, Malformed
from curator.messages import EXAMPLE, Feature, Kind, changed, detect_message, encode_example
from curator.messages.registry import SEQUENCE_EXAMPLE
from curator.wire import delimited, varint

SEEDS = range(30)
KINDS = (Kind.BYTES, Kind.FLOAT, Kind.INT)
UNKNOWN = b"\x78\x07"
SIGNALLING_NAN = bytes.fromhex("0100807f")


def random_feature(rng, kind=None):
    kind, count = kind or rng.choice(KINDS), rng.choice([0, 1, 2, 70])
    if kind is Kind.BYTES:
        return Feature.of_bytes(rng.randbytes(rng.randrange(9)) for _ in range(count))
    if kind is Kind.INT:
        return Feature.of_ints([rng.choice([0, -1, 300, 2**63 - 1, -(2**63)]) for _ in range(count)])
    return Feature.of_floats([rng.choice([0.1, -0.0, np.inf, np.nan, rng.random()]) for _ in range(count)])


def spelled(rng, feature):
    """A Feature message, with its numbers packed or not."""
    if feature.kind is Kind.BYTES:
        return delimited(1, b"".join(delimited(1, value) for value in feature.values))
    is_float = feature.kind is Kind.FLOAT
    number, tag = (2, b"\x0d") if is_float else (3, b"\x08")
    items = [value.tobytes() if is_float else varint(int(value)) for value in feature.values]
    if items and rng.random() < 0.5:
        return delimited(number, delimited(1, b"".join(items)))
    return delimited(number, b"".join(tag + item for item in items))


def entry(name, value):
    return delimited(1, delimited(1, name.encode()) + delimited(2, value))


def odd_example(rng):
    """Shuffled keys, one of them twice, in two concatenated Examples with an unknown field between."""
    names = rng.sample(["a", "b", "image/é", "z", "m", "k"], 5)
    pairs = [(name, random_feature(rng)) for name in [*names, names[1]]]
    entries = [(name, entry(name, spelled(rng, feature))) for name, feature in pairs]
    halves = [delimited(1, b"".join(data for _, data in half)) for half in (entries[:3], entries[3:])]
    return UNKNOWN.join(halves), dict(pairs), entries


def from_proto(feature):
    kind = feature.WhichOneof("kind")
    return Feature.of(Kind(kind.removesuffix("_list")), list(getattr(feature, kind).value))


def by_protobuf(tf, payload):
    return {
        name: from_proto(each) for name, each in tf.train.Example.FromString(payload).features.feature.items()
    }


def dtype_of(tf, feature):
    return {Kind.BYTES: tf.string, Kind.FLOAT: tf.float32, Kind.INT: tf.int64}[feature.kind]


def by_tensorflow(tf, payload, record):
    wanted = {name: tf.io.VarLenFeature(dtype_of(tf, feature)) for name, feature in record.items()}
    parsed = tf.io.parse_single_example(payload, wanted)
    return {name: Feature.of(record[name].kind, each.values.numpy()) for name, each in parsed.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_decoding_agrees_with_protobuf(tf, seed):
    payload, record, _ = odd_example(random.Random(seed))
    assert EXAMPLE.decode(payload) == by_protobuf(tf, payload) == record
    assert detect_message([payload]) is EXAMPLE


@pytest.mark.parametrize("seed", SEEDS)
def test_a_patch_changes_what_it_names_and_nothing_else(tf, seed):
    rng = random.Random(seed)
    payload, record, entries = odd_example(rng)
    edited, removed = rng.sample(list(record), 2)
    changes = {edited: random_feature(rng), removed: None, "new": random_feature(rng)}
    patched, expected = EXAMPLE.patch(payload, changes), changed(record, changes)
    assert (
        EXAMPLE.decode(patched)
        == by_protobuf(tf, patched)
        == by_tensorflow(tf, patched, expected)
        == expected
    )
    assert list(EXAMPLE.decode(patched)) == list(expected)
    at = 0
    for name, data in [*entries[:3], ("", UNKNOWN), *entries[3:]]:
        if name not in changes:
            at = patched.index(data, at) + len(data)
    assert EXAMPLE.patch(payload, record) == payload


def test_a_signalling_nan_keeps_its_bits_when_its_neighbour_changes():
    payload = delimited(1, entry("x", delimited(2, delimited(1, SIGNALLING_NAN + bytes(4)))))
    feature = EXAMPLE.decode(payload)["x"]
    values = feature.values.copy()
    values[1] = 1
    assert EXAMPLE.patch(payload, {"x": feature.with_values(values)}) == payload[:-4] + values[1].tobytes()


def test_no_list_and_an_empty_list_stay_different(tf):
    record = {"none": Feature(Kind.NONE), "empty": Feature.of_ints([])}
    theirs = tf.train.Example.FromString(encode_example(record)).features.feature
    assert (theirs["none"].WhichOneof("kind"), theirs["empty"].WhichOneof("kind")) == (None, "int64_list")
    assert EXAMPLE.decode(encode_example(record)) == record


def test_renaming_keeps_the_place_and_replaces_a_namesake():
    one, two, three = (Feature.of_ints([number]) for number in range(3))
    payload = encode_example({"a": one, "b": two, "c": three})
    assert EXAMPLE.rename(payload, "a", "c") == encode_example({"c": one, "b": two})
    assert EXAMPLE.rename(payload, "a", "a") == EXAMPLE.rename(payload, "absent", "b") == payload


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_feature_lists_agree_with_tensorflow(tf, seed):
    rng = random.Random(seed)
    steps = {kind.value: [random_feature(rng, kind) for _ in range(3)] for kind in rng.sample(KINDS, 3)}
    lists = {n: entry(n, b"".join(delimited(1, spelled(rng, s)) for s in each)) for n, each in steps.items()}
    payload = delimited(2, b"".join(lists.values()))
    assert detect_message([encode_example({"id": Feature.of_ints([1])}), payload]) is SEQUENCE_EXAMPLE
    assert {name: each.split_steps() for name, each in SEQUENCE_EXAMPLE.decode(payload).items()} == steps

    steps["int64"][1] = Feature.of_ints([4, 5])
    changes = {"int64": Feature.of_steps(steps["int64"]), "id": Feature.of_ints([9])}
    patched = SEQUENCE_EXAMPLE.patch(payload, changes)
    theirs = tf.train.SequenceExample.FromString(patched).feature_lists.feature_list
    assert {name: list(map(from_proto, each.feature)) for name, each in theirs.items()} == steps
    assert lists["bytes"] in patched
    assert lists["float"] in patched
    wanted = tf.io.VarLenFeature(tf.int64)
    context, parsed = tf.io.parse_single_sequence_example(patched, {"id": wanted}, {"int64": wanted})
    assert context["id"].values.numpy().tolist() == [9]
    assert parsed["int64"].values.numpy().tolist() == changes["int64"].values.tolist()


def test_a_list_and_the_context_may_share_a_name():
    value = delimited(3, b"\x08\x01")
    payload = delimited(1, entry("x", value)) + delimited(2, entry("x", delimited(1, value)))
    assert list(SEQUENCE_EXAMPLE.decode(payload)) == ["x", "x[]"]


def test_an_example_refuses_a_feature_list():
    with pytest.raises(CuratorError, match="feature list"):
        encode_example({"x": Feature.of_steps([Feature.of_ints([1])])})


def test_a_float_list_cut_short_is_malformed():
    with pytest.raises(Malformed):
        EXAMPLE.decode(delimited(1, entry("x", delimited(2, delimited(1, b"abc")))))
