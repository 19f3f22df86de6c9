"""The manual's list of what is public in the Python API is true."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import curator
from curator.audit import Finding
from curator.compare.report import Diff
from curator.export import Report
from curator.layouts import Annotation, Editor
from curator.predictions.evaluation import Evaluation
from curator.predictions.proposals import Proposal

PAGE = Path(__file__).parents[1] / "docs" / "python.md"
LISTED_WHOLE = [curator, curator.Records, curator.Item]
LISTED_IN_PART = [Annotation, Editor, Finding, Proposal, Evaluation, Report, Diff]
OWNERS = {owner.__name__: owner for owner in LISTED_WHOLE + LISTED_IN_PART}


def sections():
    parts = re.split(r"^### `(\w+)`$", PAGE.read_text("utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def listed(owner):
    """Each name in the first column of a section's tables, with its brackets if it has any."""
    cells = re.findall(r"^\| (`.*?`) \|", sections()[owner.__name__], re.MULTILINE)
    return dict(re.findall(r"`(\w+)(\(.*?\))?`", " ".join(cells)))


def public_names(owner):
    if owner is curator:
        return set(curator.__all__)
    fields = [field.name for field in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
    return {name for name in [*dir(owner), *fields] if not name.startswith("_")}


def brackets_of(member):
    if not inspect.isfunction(member):
        return ""
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    parameters = inspect.signature(member).parameters.values()
    return (
        f"({', '.join(stars.get(each.kind, '') + each.name for each in parameters if each.name != 'self')})"
    )


def test_every_section_is_checked():
    assert sections().keys() == OWNERS.keys()


@pytest.mark.parametrize("owner", LISTED_WHOLE, ids=lambda owner: owner.__name__)
def test_every_public_name_is_listed(owner):
    assert listed(owner).keys() == public_names(owner)


@pytest.mark.parametrize("owner", OWNERS.values(), ids=OWNERS)
def test_what_is_listed_exists_with_those_parameters(owner):
    names = listed(owner)
    assert names
    assert names.keys() <= public_names(owner)
    assert names == {name: brackets_of(getattr(owner, name, None)) for name in names}


def test_the_package_of_the_api_gives_the_same_names():
    from curator import api

    for name in set(curator.__all__) - {"CuratorError"}:
        assert getattr(api, name) is getattr(curator, name)
