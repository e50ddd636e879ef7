"""`crossstudy fetch`: download GEO series, or collections of the catalogue."""

import shlex
from argparse import Namespace

from ..api.fetching import fetch


def main(arguments: Namespace) -> int:
    folder = fetch(*arguments.names, out=arguments.out)
    collections = [folder, *sorted(folder.glob("*/"))]
    first = next((each for each in collections if any(each.glob("studies.y*ml"))), folder)
    print(f"Next: crossstudy inspect {shlex.quote(f'data.path={first}')}")
    return 0
