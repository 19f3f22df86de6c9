"""Filters, statistics and checks are true of every record, however large, long or varied the dataset."""

import operator
import random

import numpy as np
import pyarrow as pa
import pytest

from curator import audit
from curator.containers import write_tfrecord
from curator.dataset.columns import Columns
from curator.document import Edit, Rename
from curator.document.query import Query, query_for
from curator.errors import CuratorError
from curator.messages.example import encode_example
from curator.opening import open_document
from tests.support.datasets import features, write_examples
from tests.support.documents import setting

SCORES = [0.001, 0.7, 0.33333334, 1234.5677, 1e-30]
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


@pytest.fixture
def opened(tmp_path):
    """Opens records as a document."""
    documents = []

    def open_records(records):
        documents.append(open_document([write_examples(tmp_path / f"data{len(documents)}", records)]))
        return documents[-1]

    yield open_records
    for document in documents:
        document.close()


def spellings(number):
    return [repr(number), f"{number:.9e}", f"{number:.40f}", repr(float(np.float32(number)))]


def generated_condition(rng, depth):
    """A condition, and a function that judges a record's values in the same way."""
    if depth:
        left, judge_left = generated_condition(rng, depth - 1)
        right, judge_right = generated_condition(rng, rng.randrange(depth))
        if rng.random() < 0.5:
            return f"({left} or {right})", lambda row: judge_left(row) or judge_right(row)
        return f"({left} and not ({right}))", lambda row: judge_left(row) and not judge_right(row)
    form = rng.choice(["in", "in", "score", "word", "list"])
    chosen = rng.sample(range(40), rng.choice([2, 7, 20]))
    if form == "in":
        return f"cls in {tuple(chosen)}", lambda row: row["cls"] in chosen
    if form == "word":
        words = tuple(f"w{number}" for number in chosen)
        return f"word in {words}", lambda row: row["word"] in words
    if form == "list":
        return f"ids[-1] in {tuple(chosen)}", lambda row: row["ids"][-1] in chosen
    sign = rng.choice(list(COMPARISONS))
    score = rng.choice(SCORES)
    return f"score {sign} {rng.choice(spellings(score))}", lambda row: COMPARISONS[sign](row["score"], score)


def test_generated_conditions_agree_with_python_on_many_chunks_with_edits(tmp_path):
    rng = random.Random(0)
    kinds = [
        {"cls": at % 40, "word": f"w{at % 37}", "score": rng.choice(SCORES), "ids": [at % 7, at % 31]}
        for at in range(120)
    ]
    payloads = [encode_example(features(kind)) for kind in kinds]
    kind_of = np.random.default_rng(0).integers(0, len(kinds), 280_000)
    write_tfrecord(tmp_path / "data", (payloads[kind] for kind in kind_of))
    with open_document([tmp_path / "data"]) as document:
        scanned = query_for(document.snapshot).on_disk
        chunked = pa.Table.from_batches(scanned.records.to_batches(9000))
        columns = Columns(chunked, scanned.shapes, scanned.rare, layout=scanned.layout)
        kinds.append(kinds[0] | {"ids": [3] * 600})
        for records, kind in [(np.arange(5, 280_000, 900), 7), (np.array([0, 131_072, 279_999]), 120)]:
            document.apply(setting(records, kinds[kind]))
            kind_of[records] = kind
        query = Query(columns, document.snapshot)
        classes = np.array([kind["cls"] for kind in kinds])[kind_of]
        for _ in range(12):
            where, judge = generated_condition(rng, rng.randrange(3))
            expected = np.flatnonzero(np.array([judge(kind) for kind in kinds])[kind_of])
            assert np.array_equal(query.select(where), expected), where
        odd = np.flatnonzero(np.isin(classes, (1, 3, 5, 7, 9)))
        by_class = odd[np.argsort(-classes[odd], kind="stable")]
        assert np.array_equal(query.select("cls in (1, 3, 5, 7, 9)", "cls", True), by_class)
        assert np.array_equal(query.values("cls", "cls in (1, 3, 5, 7, 9)"), classes[odd])
        has_id = np.array([not {1, 2, 4, 20, 21, 22}.isdisjoint(kind["ids"]) for kind in kinds])
        assert np.array_equal(query.select("ids in (1, 2, 4, 20, 21, 22)"), np.flatnonzero(has_id[kind_of]))


def test_every_spelling_of_a_number_selects_the_same(opened):
    query = query_for(opened([{"score": score, "all": [score, 9.0]} for score in SCORES]).snapshot)
    forms = [
        "score = {0}",
        "{0} = abs(score)",
        "score in ({0}, 5, 6, 7, 8e0, 9.5)",
        "list_contains(all, {0})",
    ]
    forms = [form.replace("all", '"all"') for form in [*forms, "score between {0} and {0}", "all[1] = {0}"]]
    for number, score in enumerate(SCORES):
        for form in forms:
            where = " and ".join(form.format(spelling) for spelling in spellings(score))
            assert query.select(where).tolist() == [number], where


def test_fractions_meet_integers_exactly(opened):
    query = query_for(opened([{"id": 10**18, "mixed": 1}, {"id": 10**18 + 1, "mixed": 0.1}]).snapshot)
    assert query.select("id = 1e18 and id > 1e-30 and id < 1e300").tolist() == [0]
    assert query.select("mixed = 0.1 and mixed < 1e40 and mixed != 1e-60").tolist() == [1]


@pytest.mark.parametrize(
    "form",
    [
        "case {} when 1 then 2 when 2 then 3 when 3 then 4 else 1 end",
        "nullif({}, 1)",
        "({} between 0 and 1)::int",
        "({} in (1, 2, x))::int",
    ],
)
def test_a_condition_that_multiplies_itself_is_refused(opened, form):
    query = query_for(opened([{"x": 0}]).snapshot)
    assert query.select(form.format(form.format("x")) + " >= 0").tolist() == [0]
    where = "x"
    for _ in range(20):
        where = form.format(where)
    with pytest.raises(CuratorError, match="too much memory"):
        query.select(where + " > 0")


@pytest.mark.parametrize("where", ["has_tag('small')", "not reviewed", "finding('box-empty')"])
def test_what_only_the_window_knows_is_refused_elsewhere(opened, where):
    with pytest.raises(CuratorError, match="only in the window"):
        query_for(opened([{"x": 0}]).snapshot).select(where)


def test_long_lists_and_long_text_are_covered(opened):
    records = [
        {"tokens": [1] * 10, "text": "short", "words": ["a"], "id": 0},
        {"tokens": [7] * 599 + [50_000], "text": "x" * 2000 + "needle", "words": ["b"] * 700, "id": 1},
        {"text": b"caf\xe9.jpg", "id": 2},
    ]
    query = query_for(opened(records).snapshot)
    expected = {
        "tokens is not null": [0, 1],
        "tokens = 50000 and id = 1": [1],
        "tokens[600] > 0": [1],
        "list_max(tokens) < 8": [0],
        "text like '%needle' and len(text) = 2006": [1],
        "text like '%.jpg'": [2],
        "text is null": [],
        "words = 'b' and tokens = 7": [1],
    }
    assert {where: query.select(where).tolist() for where in expected} == expected
    assert query.select("", "tokens", descending=True).tolist() == [1, 0, 2]
    assert query.counts("tokens", "id = 1") == {7: 599, 50_000: 1}
    summaries = query.statistics()["features"]
    assert (summaries["tokens"]["min"], summaries["tokens"]["max"]) == (1, 50_000)
    assert summaries["tokens"]["mean"] == pytest.approx((10 + 7 * 599 + 50_000) / 610)
    assert summaries["words"]["commonest"] == {"b": 700, "a": 1}
    assert (summaries["text"]["distinct"], summaries["text"]["skipped"]) == (1, 2)


def test_checks_see_every_feature_and_every_value(opened):
    records = [
        {f"f{at}": 1.0 for at in range(1100)} | {"weight": 1.0, "vector": [0.5] * 601} for _ in range(12)
    ]
    records[1]["weight"] = np.nan
    records[2]["vector"] = [0.5] * 600 + [np.inf]
    records[3]["weight"] = "heavy"
    del records[4]["weight"]
    names = ["value-not-finite", "feature-type-mismatch", "feature-missing"]
    findings = audit.run_audit(opened(records).snapshot, checks=names).findings
    assert [findings.records(name).tolist() for name in names] == [[1, 2], [3], [4]]


def test_rare_features_can_be_filtered_counted_and_edited(opened):
    document = opened([{"label": 1, f"tag/{at % 200}": at + 0.5} for at in range(600)])
    columns = query_for(document.snapshot).on_disk
    assert len(columns.rare) > 300
    document.apply(setting([0], {"tag/199": 9000.0}))
    document.apply(setting(np.arange(600), {"label": 2}))
    document.apply(Edit.on("Rename", np.arange(300), Rename("tag/198", "tag/197")))
    query = Query(columns, document.snapshot)
    assert query.select('"tag/199" > 300 and label = 2').tolist() == [0, 399, 599]
    assert query.select('"tag/197" is not null').tolist() == [197, 198, 397, 597]
    summaries = query.statistics("record > 0")["features"]
    assert len(summaries) == 201
    assert (summaries["tag/199"]["max"], summaries["tag/199"]["missing"]) == (599.5, 596)


def test_columns_keep_no_part_of_the_file(opened):
    columns = query_for(opened([{"embedding": [0.5] * 2047, "label": 1}] * 300).snapshot).on_disk
    values = columns.records["float:embedding"].chunk(0).values
    assert len(values) == 0
    assert columns.records.get_total_buffer_size() < 100_000
