import inspect
import runpy
from pathlib import Path
from types import SimpleNamespace

script = SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "scripts/make_reference.py"))
PUBLIC = [member for module in script.MODULES for member in script.public_objects(module).values()]


def test_the_reference_is_current():
    is_current = script.PAGE.read_text("utf-8") == script.page()
    assert is_current, "Run scripts/make_reference.py."


def test_every_public_name_opens_with_a_sentence_of_its_own():
    # `__doc__` is not inherited, but a dataclass that has none is given its signature.
    openings = {each.__name__: (each.__doc__ or "").partition("\n")[0] for each in PUBLIC}
    assert [name for name, line in openings.items() if not line.endswith(".")] == []


def test_fit_transform_and_predict_have_docstrings():
    bare = {
        method.__qualname__
        for owner in PUBLIC
        if not owner.__module__.startswith("crossstudy.methods.learners")
        for method in script.own_methods(owner).values()
        if not inspect.getdoc(method)
    }
    assert bare == set()
