"""`crossstudy list`: each config option, with the first comment of its file."""

from argparse import Namespace

from ..api.catalogue import catalogue
from ..api.config.options import descriptions

GROUPS = {
    "data": "Data sources",
    "method": "Methods",
    "protocol": "Protocols",
    "evaluator": "Evaluators",
    "experiment": "Experiments",
}


def main(arguments: Namespace) -> int:
    groups = {group: descriptions(group, arguments.config_dir) for group in GROUPS}
    for group, title in GROUPS.items():
        print(f"{title} ({group}=NAME)")
        for name, description in groups[group].items():
            print(f"  {name:<21} {description}")
        print()
    print("Catalogue (crossstudy fetch NAME, or all)")
    for entry in catalogue().values():
        print(f"  {entry.name:<21} {entry.about} ({entry.outcome}; {entry.megabytes:.1f} MB)")
    return 0
