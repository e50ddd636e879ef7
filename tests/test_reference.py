"""The docstrings from which the manual's reference is generated."""

import inspect
import re
from dataclasses import fields

import crossstudy
from crossstudy import harness, methods, simulators
from crossstudy.api.showing import Shown
from crossstudy.harness.formats import settings

MODULES = (crossstudy, methods, methods.learners, harness, simulators)
MEMBERS = (getattr(module, name) for module in MODULES for name in module.__all__)
PUBLIC = [member for member in MEMBERS if not inspect.ismodule(member)]
# The rest of an estimator's methods are scikit-learn's own, or hooks.
USED = (
    "fit", "fit_transform", "transform", "decision_function", "predict_proba", "predict", "splits",
    "analyse",
)  # fmt: skip


def test_every_public_name_opens_with_a_sentence_of_its_own():
    # `__doc__` is not inherited, but a dataclass that has none is given its signature.
    openings = {each.__name__: (each.__doc__ or "").partition("\n")[0] for each in PUBLIC}
    assert [name for name, line in openings.items() if not line.endswith(".")] == []


def test_the_methods_that_users_call_have_docstrings():
    bare = {
        method.__qualname__
        for owner in filter(inspect.isclass, PUBLIC)
        if not owner.__module__.startswith("crossstudy.methods.learners")
        for name, method in inspect.getmembers(owner, inspect.isfunction)
        if name in USED or (issubclass(owner, Shown) and not name.startswith("_"))
        if method.__module__.startswith("crossstudy") and not inspect.getdoc(method)
    }
    assert bare == set()


def test_every_key_of_studies_yaml_is_described():
    terms = re.findall(r"(?m)^([a-z_, ]+)\n    ", settings.__doc__)
    described = {key for term in terms for key in term.split(", ")}
    keys = {field.name for field in fields(settings.StudyFiles)} - {"name"}
    assert described == keys | {"layer", "object"}
