"""The cohorts that a config of `inspect` or `fit` names."""

from ...harness.cohorts.source import StudySource
from ...harness.errors import UserError
from ..cohorts import Cohorts
from .instantiating import build
from .order import Config


def cohorts_of(config: Config) -> Cohorts:
    source = build(config["data"], "data")
    if not isinstance(source, Cohorts | StudySource):
        raise UserError("This is for real studies, as in data.path=FOLDER.")
    return source if isinstance(source, Cohorts) else Cohorts(source)
