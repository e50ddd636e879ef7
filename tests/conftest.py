import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from crossstudy.reports.charts.drawing import make_drawing
from crossstudy.reports.page import html
from terminal_user import QUICK, User, empty_drawing

# No address, so that no test can download from the real hosts.
os.environ["CROSSSTUDY_MIRROR"] = "none"
# The tests already run on every core, so a command takes one unless it is given `n_jobs`.
os.environ.update(LOKY_MAX_CPU_COUNT="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "commands":
            item.add_marker(pytest.mark.slow)
    gc.freeze()  # Each full collection would otherwise go through all that was imported.
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def empty_figures():
    """Unless a test asks for `real_figures`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(html, "make_drawing", empty_drawing)
        yield


@pytest.fixture
def real_figures(monkeypatch):
    monkeypatch.setattr(html, "make_drawing", make_drawing)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """NumPy was imported before those variables were set."""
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
