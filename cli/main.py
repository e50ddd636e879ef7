"""The entry point. It imports nothing heavy until a command needs it, so that help is instant."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from ..api.imports import frozen_imports
from .parser import WRITE_TO_OUT, build_parser


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    parser, commands = build_parser()
    if not words or words[0] not in commands:
        if parser.parse_args(words).version:
            from importlib.metadata import version

            print(f"crossstudy {version('crossstudy')}")
        else:
            parser.print_help()
        return
    command, *rest = words
    if command in WRITE_TO_OUT:
        rest = [f"--{word}" if word.startswith("out=") else word for word in rest]
    # Intermixed, so that a flag may stand between two overrides.
    arguments = commands[command].parse_intermixed_args(rest)
    arguments.words = words
    sys.exit(_run(command, arguments))


def _run(command: str, arguments: argparse.Namespace) -> int:
    try:
        with frozen_imports():
            module = importlib.import_module(f".{command}", __package__)
        status: int = module.main(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        resume = (
            " Finished work is kept; the same command resumes."
            if command in ("run", "fetch")
            else ""
        )
        print(f"\nInterrupted.{resume}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError, MemoryError) as error:
        from ..harness.errors import UserError

        if isinstance(error, ValueError) and not isinstance(error, UserError):
            raise
        print(f"Error: {str(error) or 'out of memory.'}", file=sys.stderr)
        return 2
    return status
