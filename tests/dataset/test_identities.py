import numpy as np

from curator.dataset.identities import UNMATCHED, Identity, identity_of, match_identities, read_identities
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb


def identities(path):
    with open_document([path]) as document:
        found = read_identities(document.dataset, document.layout)
        assert found == [identity_of(document.dataset, document.layout, n) for n in range(len(found))]
        return found


def test_shuffled_records_are_found_whatever_the_order_of_their_features(tmp_path):
    records = [detection_record(seed=seed) for seed in range(40)]
    order = np.random.default_rng(0).permutation(40)
    shuffled = [dict(reversed(records[number].items())) for number in order]
    one = identities(write_examples(tmp_path / "a", records))
    other = identities(write_examples(tmp_path / "b", shuffled))
    matching = match_identities(other, one)
    assert other == [one[number] for number in order] == identities(tmp_path / "b")
    assert matching.numbers.tolist() == order.tolist()
    assert not matching.guessed.any()


def test_numbered_keys_do_not_outweigh_images(tmp_path):
    one = identities(write_lmdb(tmp_path / "a", [datum(seed) for seed in range(4)]))
    other = identities(write_lmdb(tmp_path / "b", [datum(seed) for seed in range(1, 4)]))
    assert match_identities(one, other).numbers.tolist() == [UNMATCHED, 0, 1, 2]


def test_a_caffe_key_gives_the_file_name():
    assert Identity().with_key(b"00000007_cats/tom.jpg").name == "cats/tom.jpg"


def test_a_name_decides_between_copies_of_an_image():
    wanted = [Identity(name="b.jpg", image="x", content="1")]
    found = [
        Identity(name="a.jpg", image="x", content="2"),
        Identity(name="in/b.png", image="x", content="3"),
    ]
    matching = match_identities(wanted, found)
    assert (matching.numbers.tolist(), matching.guessed.tolist()) == ([1], [False])


def test_what_nothing_decides_is_marked_as_guessed_and_no_record_is_given_twice():
    wanted = [Identity(image="x", content=content) for content in "123"]
    found = [Identity(image="x", content=content) for content in "42"]
    matching = match_identities(wanted, found)
    assert matching.numbers.tolist() == [0, 1, UNMATCHED]
    assert matching.guessed.tolist() == [True, False, False]


def test_damaged_records_match_nothing():
    assert match_identities([Identity()], [Identity()]).numbers.tolist() == [UNMATCHED]
