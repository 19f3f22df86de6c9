from contextlib import contextmanager

import pytest

from curator.errors import CuratorError


@contextmanager
def refused_with(remedy, match=None, kind=CuratorError):
    """Expect a refusal that offers this remedy."""
    with pytest.raises(kind, match=match) as refusal:
        yield
    assert refusal.value.remedy is remedy
