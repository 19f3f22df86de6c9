"""The provider of what an audit knows of polygons, masks and rotated boxes."""

from curator.audit.providers import AuditRequest, Change, Provided, Provider
from curator.document.query.figures import MeasuredShapes
from curator.jobs import Progress


class _ShapeProvider(Provider[MeasuredShapes]):
    cost = 1
    decodes_images = True

    def compute(self, request: AuditRequest, provided: Provided, progress: Progress) -> MeasuredShapes:
        return MeasuredShapes.of(request.snapshot, progress, request.executor)

    def update(
        self, old: MeasuredShapes, change: Change, provided: Provided, progress: Progress
    ) -> MeasuredShapes:
        return old.following(change.snapshot, progress)


SHAPES = _ShapeProvider()
