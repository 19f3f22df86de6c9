from pathlib import Path

import pytest

from curator.errors import CuratorError
from curator.layouts.label_maps import extended_label_map, label_map_text, read_label_map
from curator.messages.generated import label_map_pb2
from tests.support.datasets import detection_record
from tests.support.layouts import detected

NAMES = {1: "cat", 5: "café dog"}
SPELLINGS = {
    "pbtxt": "item {\n  id: 1\n  name: 'cat'\n}\nitem {\n\tname: \"café dog\"\n\tid: 5\n}\n",
    "terse": "# pets\nitem: {id: 1, name: 'cat'}, item <id:5; name:'caf\\303\\251 dog' colour: RED>",
    "keypoints": "item{id:1 name:'cat' keypoints{id:0 label:'nose'}} item{id:5 name:'café dog'}",
    "caffe": 'item { name: "cat" label: 1 }\nitem { name: "café dog" label: 5 }',
    "machine ids": "item{id:1 name:'/m/01' display_name:'cat'} item{id:5 display_name:'café dog'}",
    "slim": "1:cat\n5:café dog\n",
    "spaced": "1  cat\n\n5  café dog\n",
    "csv": 'id,name\n1,cat\n5,"café dog"\n',
    "spreadsheet": "sep=;\nid;name;\n1;cat;\n;;\n5;café dog;\n;;\n",
    "pandas": "label,name\n1.0,cat\n5.0,café dog\n",
    "name first": "cat\t1\ncafé dog\t5\n",
    "json by name": '{"cat": 1, "café dog": 5}',
    "json by id": '{\n"1": "cat",\n"5": "café dog"}',
    "written": label_map_text(NAMES),
}


def written(tmp_path, text, name="labels.txt", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_the_same(tmp_path, spelling, encoding, end):
    path = written(tmp_path, SPELLINGS[spelling].replace("\n", end), encoding=encoding)
    assert read_label_map(path).for_texts(()) == NAMES


@pytest.mark.parametrize("names", [NAMES, {20: "a long name"}])
def test_the_binary_form(tmp_path, names):
    items = [label_map_pb2.Item(id=id_, name=name) for id_, name in names.items()]
    (tmp_path / "map.pb").write_bytes(label_map_pb2.LabelMap(item=items).SerializeToString())
    assert read_label_map(tmp_path / "map.pb").names == names


@pytest.mark.parametrize(
    "names",
    [["10 euro", "20 euro"], ["0", "1"], ["class 1", "class 2"], ["#", ",", "a"], ["16:9", "16:10", "other"]],
)
def test_names_with_numbers_stay_names(tmp_path, names):
    assert list(read_label_map(written(tmp_path, "\n".join(names))).names.values()) == names


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item {\nid: one }", "line 2"),
        ("item { name: 'a' }", "has no id"),
        ("", "no class"),
        ("[{}]", "JSON"),
        ("id,name\n", "no class"),
        ("Our pets\n\nid,name\n1,cat\n2,dog", "line 1 .*“Our pets”"),
        ("id,name,remarks\n1,cat,ok\n2,,ok", "2,,ok"),
        ("id,name\n1,\n2,", "line 2"),
        ("1:cat\n2:dog\n2:owl", "line 3 repeats the id 2"),
    ],
)
def test_a_bad_map_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(CuratorError, match=f"labels.txt.*{cause}"):
        read_label_map(written(tmp_path, text))


@pytest.mark.parametrize(("text", "first"), [("cat\ndog\nowl", 1), ("background\ncat\ndog", 0)])
def test_a_list_beside_the_data_starts_where_the_records_say(tmp_path, text, first):
    written(tmp_path, text, "classes.txt")
    assert detected([detection_record()], tmp_path).class_names == dict(enumerate(text.split(), first))


def test_another_datasets_map_is_left_alone_unless_given(tmp_path):
    path = written(tmp_path, label_map_text({1: "car"}), "label_map.pbtxt")
    assert detected([detection_record()], tmp_path).class_names == {1: "cat", 2: "dog"}
    assert detected([detection_record()], label_map=path).class_names == {1: "car"}


@pytest.mark.parametrize("spelling", ["pbtxt", "caffe"])
def test_new_classes_go_at_the_end_in_the_files_own_words(tmp_path, spelling):
    path = written(tmp_path, SPELLINGS[spelling])
    assert extended_label_map(path, NAMES) is None
    text = extended_label_map(path, NAMES | {6: "owl"}).decode()
    assert text.startswith(SPELLINGS[spelling]) and ("id:" in text) == (spelling == "pbtxt")
    assert read_label_map(written(tmp_path, text)).names == NAMES | {6: "owl"}


def test_a_json_file_is_never_taken_for_a_list_of_names(tmp_path):
    with pytest.raises(CuratorError, match=r"labels\.json: this is not valid JSON.*line 1"):
        read_label_map(written(tmp_path, '// pets\n{"cat": 1}', "labels.json"))


def test_a_map_is_remembered_wherever_curator_was_started(tmp_path, monkeypatch):
    path = written(tmp_path, SPELLINGS["pbtxt"])
    monkeypatch.chdir(tmp_path)
    assert detected([detection_record()], label_map=Path(path.name)).label_map == str(path)
