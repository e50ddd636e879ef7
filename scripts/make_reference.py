"""Write docs/reference.md from the docstrings. Run it after editing one of a public name."""

import inspect
import re
import textwrap
from enum import Enum
from functools import cached_property
from pathlib import Path

import crossstudy
from crossstudy import harness, methods, simulators
from crossstudy.api.showing import Shown
from crossstudy.harness.metrics import BUILT_IN

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MODULES = (crossstudy, methods, methods.learners, harness, simulators)
# The rest of an estimator's methods are scikit-learn's own, or hooks.
SHOWN_METHODS = (
    "fit", "fit_transform", "transform", "decision_function", "predict_proba", "predict", "splits",
    "analyse",
)  # fmt: skip
UNSHOWN = (
    "config",
    "family",
    "record",
    "roles",
    "held_studies",
    "clinical_columns",
)  # properties that only `run` reads
INTRODUCTION = """# Python reference

[From Python](python.md) shows these in use. `scripts/make_reference.py` writes this
page from the docstrings, and the tests run its examples, with NumPy imported as `np`."""


class _Shown(str):
    __repr__ = str.__str__  # without quotes


def public_objects(module):
    members = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    above = () if module is crossstudy else crossstudy.__all__  # Each name is shown once.
    return {n: m for n, m in members.items() if not inspect.ismodule(m) and n not in above}


def is_returned(member):
    """Whether a verb makes it, so that its constructor is not for users."""
    return inspect.isclass(member) and issubclass(member, Shown)


def own_properties(owner):
    members = inspect.getmembers(owner, lambda each: isinstance(each, property | cached_property))
    return {name: each for name, each in members if name[0] != "_" and name not in UNSHOWN}


def own_methods(owner):
    """Those that this package wrote. scikit-learn wraps some, but keeps their module's name."""
    names = SHOWN_METHODS
    if is_returned(owner):
        names = [
            name for name, _ in inspect.getmembers(owner, inspect.isfunction) if name[0] != "_"
        ]
    members = {name: getattr(owner, name, None) for name in names}
    return {n: m for n, m in members.items() if m and m.__module__.startswith("crossstudy")}


def call(name, function):
    """How it is called, without types: the docstring gives those in words."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        plain = default.value if isinstance(default, Enum) else default
        if isinstance(plain, tuple) and len(plain) > 5:  # a long grid
            plain = _Shown(f"({plain[0]:.3g}, {plain[1]:.3g}, ..., {plain[-1]:.3g})")
        if parameter.name != "self":
            words.append(str(parameter.replace(annotation=parameter.empty, default=plain)))
    return f"{name}({', '.join(words)})".replace("<factory>", "...")


def as_markdown(docstring):
    """NumPy's style: some paragraphs, then sections under underlined titles."""
    text, *sections = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", docstring)
    yield text.strip()
    for title, body in zip(sections[::2], map(str.strip, sections[1::2]), strict=True):
        if title == "Examples":
            yield f"```pycon\n{body}\n```"
        elif title in ("Parameters", "Attributes"):
            yield f"{title}:\n\n" + "\n".join(map(as_item, re.split(r"\n+(?=\S)", body)))
        else:
            yield f"{title}: {body}"


def as_item(entry):
    heading, _, explanation = entry.partition("\n")
    names, _, kind = heading.partition(" : ")
    item = f"- `{names}`" + (f" ({kind})" if kind else "")
    return item + (f": {' '.join(explanation.split())}" if explanation else "")


def call_block(name, member):
    return "```text\n" + textwrap.fill(call(name, member), 100, subsequent_indent="    ") + "\n```"


def entry(name, member):
    yield f"### {name}"
    if not (inspect.isclass(member) and issubclass(member, Exception | Shown)):
        yield call_block(name, member)
    yield from as_markdown(inspect.getdoc(member))
    if is_returned(member):
        yield "\n".join(
            f"- `{n}`: {' '.join(each.__doc__.split())}"
            for n, each in own_properties(member).items()
        )
        for method_name, method in own_methods(member).items():
            yield f"#### {name}.{method_name}"
            yield call_block(method_name, method)
            yield from as_markdown(inspect.getdoc(method))
    # A learner's `fit` is for TunedClassifier alone.
    elif member not in public_objects(methods.learners).values() and own_methods(member):
        yield "Methods:\n\n" + "\n".join(
            f"- `{call(name, method)}`: {' '.join(inspect.getdoc(method).split())}"
            for name, method in own_methods(member).items()
        )


def blocks():
    yield INTRODUCTION
    for module in MODULES:
        links = (f"[{name}](#{name.lower()})" for name in public_objects(module))
        yield f"**{module.__name__}**: {', '.join(links)}"
    for module in MODULES:
        yield from (f"## {module.__name__}", inspect.getdoc(module))
        for name, member in public_objects(module).items():
            yield from entry(name, member)
    yield from ("## crossstudy.harness.metrics", inspect.getdoc(harness.metrics))
    yield "\n".join(f"- `{name}`: {metric.about}." for name, metric in BUILT_IN.items())
    yield from entry("robustness", harness.metrics.robustness)


def page():
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
