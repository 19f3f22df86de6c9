import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[
        HealthCheck.too_slow,  # It depends on the machine's load.
        HealthCheck.function_scoped_fixture,  # `user_folders` is one, and every test has it.
    ],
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
    if os.environ.get("CURATOR_TEST_WITHOUT_TENSORFLOW"):
        pytest.skip("TensorFlow is not installed in this environment")
    import tensorflow

    return tensorflow
