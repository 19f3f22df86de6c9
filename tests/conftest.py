import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.systems import IS_WINDOWS

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch):
    """Every test is a new user, with no journals, settings or cache."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for kind in ("APPDATA", "LOCAL_APPDATA"):  # Where platformdirs looks on Windows.
        monkeypatch.setenv(f"WIN_PD_OVERRIDE_{kind}", str(home))
    return home


@pytest.fixture(scope="session")
def tf():
    """Real TensorFlow, the judge of what we write."""
    if IS_WINDOWS:
        pytest.importorskip("tensorflow", reason="TensorFlow is not installed under Wine")
    import tensorflow

    return tensorflow
