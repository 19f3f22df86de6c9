import pytest

from tests.cli.conftest import curator  # noqa: F401
from tests.cluster.conftest import edits, shards  # noqa: F401
from tests.support.buckets import bucket, s3_server  # noqa: F401


@pytest.fixture(autouse=True)
def _few_retries(monkeypatch):
    monkeypatch.setenv("CURATOR_RETRIES", "2")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def _no_search_for_credentials(monkeypatch):
    """The cloud libraries would otherwise end by asking a metadata server."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
