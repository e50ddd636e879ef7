import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from terminal_user import QUICK, User

# No address, so that no test can download from the real hosts.
os.environ["CROSSSTUDY_MIRROR"] = "none"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "commands":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The tests already run on every core."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("CROSSSTUDY_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "reference").is_dir():
        pytest.skip("needs the real data and R's answers")
    return folder


@pytest.fixture(scope="session")
def prostate(shared):
    from crossstudy.harness import StudyFolder

    return StudyFolder(shared / "data/prostate", "tumor", "normal")()


@pytest.fixture
def user(tmp_path):
    return User(tmp_path, QUICK)
