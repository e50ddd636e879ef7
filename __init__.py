"""Does a classifier trained on some omics studies work on a study that it has never seen?

`read` gives `Cohorts`, `run` compares methods on them, and `fit` locks one as a `Signature`. They
are the commands `inspect`, `run` and `fit`. The estimators are in `crossstudy.methods`.
"""

import importlib
import time
from typing import TYPE_CHECKING, Any

IMPORTED_AT = time.time()  # A source file that is saved later may differ from the code that runs.

if TYPE_CHECKING:
    from .api.cohorts import Cohorts, read
    from .api.config.named_method import method
    from .api.fetching import fetch
    from .api.fitting import fit
    from .api.gene_effects import GeneEffects, genes
    from .api.reporting import load_result, report
    from .api.rerunning import Rerun, rerun
    from .api.result import Result
    from .api.running import benchmark, run
    from .api.signature import Signature, load_signature
    from .api.validation import Validation
    from .harness.errors import UserError

# Each name loads its module when it is first used, so that `crossstudy --help` is instant.
_HOMES = {
    "read": "api.cohorts",
    "Cohorts": "api.cohorts",
    "method": "api.config.named_method",
    "run": "api.running",
    "benchmark": "api.running",
    "Result": "api.result",
    "load_result": "api.reporting",
    "report": "api.reporting",
    "rerun": "api.rerunning",
    "Rerun": "api.rerunning",
    "fit": "api.fitting",
    "Signature": "api.signature",
    "load_signature": "api.signature",
    "Validation": "api.validation",
    "genes": "api.gene_effects",
    "GeneEffects": "api.gene_effects",
    "fetch": "api.fetching",
    "UserError": "harness.errors",
}
__all__ = [
    "Cohorts", "GeneEffects", "Rerun", "Result", "Signature", "UserError", "Validation",
    "benchmark", "fetch", "fit", "genes", "load_result", "load_signature", "method", "read",
    "report", "rerun", "run",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # so that a type checker still sees a misspelt name

    def __getattr__(name: str) -> Any:
        if name in ("harness", "methods", "simulators"):
            return importlib.import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
