"""The manual as a site. `make docs` builds it, and fails on a broken link."""

import inspect
import os
import sys
from importlib.metadata import version as installed_version
from pathlib import Path

from crossstudy.api.showing import Shown

project = "crossstudy"
release = installed_version(project)
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinxcontrib.programoutput",
]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
# Types such as "array of shape (genes,)" are prose, and must not become links.
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]

_USED = (
    "fit", "fit_transform", "transform", "decision_function", "predict_proba", "predict", "splits",
    "analyse",
)  # fmt: skip
_READ_BY_RUN = ("config", "family", "record", "roles", "held_studies", "clinical_columns")

# The pages run this environment's `crossstudy`, even if it has not been activated.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def _without_constructor(app, what, name, member, options, signature, returns):
    """A verb returns these objects, so users never call their constructors."""
    return ("", None) if inspect.isclass(member) and issubclass(member, Shown) else None


def _is_internal(app, what, name, member, skip, options):
    """Most methods of the estimators and of the harness's types are not for users."""
    is_method = what == "class" and inspect.isfunction(member)
    if is_method and not member.__module__.startswith("crossstudy.api") and name not in _USED:
        return True
    return True if name in _READ_BY_RUN else None


def setup(app):
    app.connect("autodoc-skip-member", _is_internal)
    app.connect("autodoc-process-signature", _without_constructor)
