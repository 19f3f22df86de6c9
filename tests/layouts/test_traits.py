"""What is known of a layout's data stays with it, whatever it is called."""

from dataclasses import replace

import pytest

from curator.layouts import store
from curator.layouts.background import reserves_class_0
from curator.layouts.specs import TFDS_TRAITS, Traits


def lists_every_class(layout):
    return layout.traits.lists_every_class


def test_a_changed_layout_keeps_its_traits(tmp_path):
    for name, has_trait in [("mtcnn", lists_every_class), ("annotated-datum", reserves_class_0)]:
        layout = store.built_in()[name]
        changed = replace(layout, name="custom", image=replace(layout.image, channel_order="rgb"))
        store.write_layout(tmp_path / "layout.toml", changed)
        assert has_trait(store.read_layout(tmp_path / "layout.toml"))
        assert not has_trait(replace(changed, traits=Traits()))


@pytest.mark.parametrize(
    ("name", "traits"),
    [
        ("mtcnn", Traits(holds_crops=True, mtcnn_labels=True, shared_roi=True, lists_every_class=True)),
        ("mtcnn-24", Traits(holds_crops=True)),
        ("object-detection", Traits(counts_from_one=True)),
        ("tfds", TFDS_TRAITS),
        ("custom", Traits()),
    ],
)
def test_a_file_that_states_no_traits_has_those_of_its_name(tmp_path, name, traits):
    (tmp_path / "layout.toml").write_text(f'version = 1\nname = "{name}"\n')
    assert store.read_layout(tmp_path / "layout.toml").traits == traits
