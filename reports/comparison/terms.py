"""What the methods and the metrics are."""

from ...harness.core.strategy import Strategy
from ...harness.errors import listed
from ...harness.results.scenarios import Variant, described
from ..page.blocks import Section, Terms
from ..page.wording import capitalised
from .common import Material

_TRAINING = {
    Strategy.META: "trained on the studies together, knowing each sample's study",
    Strategy.MEGA: "trained on the merged studies",
    Strategy.SINGLE: "trained on each study alone",
    Strategy.MA: "trained on each study alone, with genes chosen in the others",
}
_RIVALS = {
    "clinical": "A regression on the covariates alone, with an intercept or a baseline hazard for "
    "each training study.",
    "combined": "The regression of clinical, with the method's held-out score as one more "
    "covariate.",
    "published": "A published signature, on those of its genes that the test study measures.",
}


def terms_section(material: Material) -> Section:
    comparison, methods = material.comparison, {}
    for label in material.overall.ranking["method"]:
        variant = comparison.methods[label]
        about = (
            _RIVALS.get(variant.record.role) or variant.record.about or _plain_description(variant)
        )
        swept = f" This run varies its {listed(list(variant.factors))}." if variant.factors else ""
        methods[material.name_of(variant)] = about + swept
    metrics = {
        capitalised(metric.title): f"{capitalised(metric.about)}."
        + " Lower is better." * metric.lower_is_better
        for metric in comparison.results.metrics.values()
        if metric.about
    }
    return Section("Methods and metrics", [Terms(methods), Terms(metrics)], is_folded=True)


def _plain_description(variant: Variant) -> str:
    """For a method whose file has no comment, or whose result folder did not keep it."""
    estimator = variant.record.settings.get("estimator")
    settings = dict(estimator) if isinstance(estimator, dict) else {}
    if "object" in settings:  # It was made in Python.
        return f"{settings['object']}, {_TRAINING[variant.record.strategy]}."
    name = str(settings.pop("_target_", "A model")).rpartition(".")[2]
    plain = described(
        {
            k: v
            for k, v in settings.items()
            if k not in variant.factors and isinstance(v, str | int | float)
        }
    )
    return f"{name}{f' ({plain})' * bool(plain)}, {_TRAINING[variant.record.strategy]}."
