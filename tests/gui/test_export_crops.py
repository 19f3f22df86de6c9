"""MTCNN's crops from the Export dialog."""

from collections import Counter

from tests.gui.saved import parsed
from tests.gui.test_exporting import exporting


def test_all_three_sizes_are_written_in_the_chosen_ratios(ui, pets, tmp_path):
    ui.drop(pets)
    fields = {"MTCNN training crops": "All three", "Ratios of the crops": "negative=2, part=1"}
    ui.answer(exporting(ui, tmp_path / "out" / "crops.tfrecord", fields)).choose("export")
    for side in (12, 24, 48):
        crops = parsed(None, tmp_path / "out" / f"crops-{side}.tfrecord")
        assert {len(crop["image/encoded"][0]) for crop in crops} == {side * side * 3}
        assert Counter(crop["image/label"][0] for crop in crops) == {0: 120, -1: 60}
