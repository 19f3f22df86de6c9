from curator.layouts.class_table import ClassTable
from curator.object_class import ObjectClass


def test_an_id_keeps_its_first_name_and_a_name_its_first_id():
    table = ClassTable({3: "crane", 1: "cat"})
    table.add(ObjectClass(1, "kitten"))
    table.add(ObjectClass(2, "crane"))
    assert table.names == {3: "crane", 1: "cat", 2: "crane"}
    assert table.find("crane") == (3, "crane")
    assert table.find("kitten") is None


def test_an_id_is_not_taken_for_the_name_that_spells_it():
    table = ClassTable({7: "6", 8: "7"})
    assert table.find(7) == (7, "6")
    assert table.find("7") == (8, "7")


def test_a_label_map_comes_before_what_only_the_records_hold():
    table = ClassTable()
    for class_ in [(9, None), (None, "owl"), (None, None), (2, "hound"), (4, None), (4, "fox")]:
        table.add(ObjectClass(*class_))
    titles = table.under({2: "dog", 1: "cat"})
    assert list(titles.items()) == [(1, "cat"), (2, "dog"), (9, "9"), ("owl", "owl"), (4, "fox")]
