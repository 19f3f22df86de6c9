"""What every message promises. Each test runs on its payload in `samples.py`."""

import pickle
import random

import pytest

from curator import wire
from curator.errors import CuratorError, Malformed
from curator.messages import Feature, changed, detect_message, differences
from curator.messages.registry import MESSAGES, is_stated
from tests.contracts.samples import MESSAGE_SAMPLES
from tests.fuzz.cases import mutated

UNKNOWN_FIELD = wire.delimited(9999, b"kept")


@pytest.fixture(params=MESSAGES, ids=lambda message: f"{message.title} {message.dialect or ''}".strip())
def message(request):
    return request.param


@pytest.fixture
def sample(message):
    for sample in MESSAGE_SAMPLES:
        if (sample.title, sample.dialect) == (message.title, message.dialect):
            return sample
    pytest.fail(f"Add a sample of “{message.title}” to tests/contracts/samples.py.")


def test_cache_keys_tell_messages_apart():
    assert len({message.cache_key for message in MESSAGES}) == len(MESSAGES)


def test_it_is_recognised_by_content(message, sample):
    assert message.fits(sample.payload)
    assert is_stated(message) or detect_message([sample.payload] * 3) is message


def test_it_is_the_same_in_another_process(message, sample):
    copy = pickle.loads(pickle.dumps(message))
    assert (copy.cache_key, copy.family) == (message.cache_key, message.family)
    assert copy.decode(sample.payload) == message.decode(sample.payload)


def test_what_is_encoded_is_decoded(message, sample):
    record = message.decode(sample.payload)
    payload = message.encode(record)
    assert message.fits(payload)
    assert message.decode(payload) == record


def test_setting_what_is_there_changes_no_byte(message, sample):
    record = message.decode(sample.payload)
    stored = {name: feature for name, feature in record.items() if name not in message.derived}
    assert message.patch(sample.payload, {}) == sample.payload
    assert message.patch(sample.payload, stored) == sample.payload


def test_a_patch_changes_only_its_features_and_keeps_their_order(message, sample):
    before = message.decode(sample.payload)
    after = message.decode(message.patch(sample.payload, sample.changes))
    assert differences(before, after) == sample.changes
    assert list(after) == list(before)


def test_patching_back_restores_every_byte(message, sample):
    before = message.decode(sample.payload)
    patched = message.patch(sample.payload, sample.changes)
    assert message.patch(patched, {name: before[name] for name in sample.changes}) == sample.payload


@pytest.mark.parametrize(
    "sample", [each for each in MESSAGE_SAMPLES if wire.is_message(each.payload)], ids=str
)
def test_a_patch_keeps_unknown_protobuf_fields(sample):
    message = detect_message([sample.payload])
    patched = message.patch(sample.payload, sample.changes)
    assert message.patch(sample.payload + UNKNOWN_FIELD, sample.changes) == patched + UNKNOWN_FIELD


def test_features_can_be_added_and_renamed_if_it_says_so(message, sample):
    before = message.decode(sample.payload)
    old = next(iter(sample.changes))
    added = {"any name": Feature.of_ints([1])}
    if message.has_free_features:
        assert message.decode(message.patch(sample.payload, added)) == changed(before, added)
        renamed = message.decode(message.rename(sample.payload, old, "new"))
        assert renamed == changed(before, {old: None, "new": before[old]})
    else:
        with pytest.raises(CuratorError):
            message.patch(sample.payload, added)
        with pytest.raises(CuratorError):
            message.rename(sample.payload, old, "new")


def test_derived_features_cannot_be_set(message, sample):
    for name in message.derived:
        with pytest.raises(CuratorError, match=name):
            message.patch(sample.payload, {name: Feature.of_bytes([b"x"])})


def test_it_has_steps_if_it_says_so(message, sample):
    record = message.decode(sample.payload)
    assert any(feature.steps is not None for feature in record.values()) == message.has_steps


def test_a_damaged_payload_decodes_or_is_malformed_and_then_does_not_fit(message, sample):
    rng = random.Random(0)
    cuts = [sample.payload[:size] for size in range(0, len(sample.payload), 3)]
    for payload in [*cuts, *(mutated(rng, sample.payload) for _ in range(100))]:
        fits = message.fits(payload)
        try:
            message.decode(payload)
        except Malformed:
            assert not fits
