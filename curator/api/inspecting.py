"""Checks and charts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from curator.api.refusals import KEYWORDS, naming_keywords
from curator.api.selection import Selection
from curator.charts import Chart, Measure, derived_charts, feature_charts, layout_charts
from curator.errors import CuratorError, explain

if TYPE_CHECKING:
    from curator.audit import Finding
    from curator.document.query import Query


class Inspecting(Selection):
    """The methods of `Records` that find problems and count."""

    @naming_keywords()
    def check(
        self,
        *only: str,
        skip: Sequence[str] = (),
        thresholds: Mapping[str, float] | None = None,
        against: Selection | None = None,
    ) -> list[Finding]:
        """Run the checks that match patterns such as `box-*`, or all. Returns these records' findings."""
        from curator.audit import choose_checks, run_audit

        names = choose_checks(only, [skip] if isinstance(skip, str) else skip)
        if against is not None and against._chosen is not None:
            raise CuratorError("Leaks are sought in a whole dataset, and not in some of its records.")
        if against is not None and "duplicate-leak" not in names:
            raise CuratorError("The patterns leave out duplicate-leak, which against= needs.")
        other = None if against is None else against._shared.document.snapshot
        findings = run_audit(self._query(), checks=names, against=other, thresholds=thresholds).findings
        wanted = None if self._chosen is None else {None, *self._chosen.tolist()}
        return [
            replace(finding, message=explain(finding.message, KEYWORDS))
            for name in findings.counts()
            for finding in findings.of_check(name)
            if wanted is None or finding.record in wanted
        ]

    def charts(self) -> list[str]:
        """List the titles that `chart` takes."""
        return list(_measures(self._query()))

    def chart(self, title: str) -> Chart | None:
        """Return the numbers behind one of the window's charts, or None if there are no values."""
        query = self._query()
        measures = _measures(query)
        if title not in measures:
            raise CuratorError(f"No chart is called “{title}”. There are: {', '.join(measures)}.")
        return measures[title](query, "" if self._chosen is None else "finding('these')")


def _measures(query: Query) -> dict[str, Measure]:
    """Return every chart by title. A feature gives way to a chart of the same name."""
    measures = layout_charts(query.snapshot.layout) | derived_charts(query)
    for title, measure in feature_charts(query.schema()).items():
        measures.setdefault(title, measure)
    return measures
