"""The `omiclass` command. Nothing heavy loads until the arguments have been read."""

import sys
from collections.abc import Sequence
from importlib import import_module

from omiclass.cli.arguments import parse
from omiclass.cli.process import exit_on_signals, plain_warnings, usable_streams


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    with usable_streams(), exit_on_signals():
        args = parse(sys.argv[1:] if argv is None else argv)
        try:
            from omiclass.cli.output import check_destinations

            check_destinations(args)
            with plain_warnings():
                import_module(f"omiclass.cli.{args.command}").run(args)
        except KeyboardInterrupt:
            return 130
        except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
            print(f"omiclass: error: {_describe(error)}", file=sys.stderr)
            return 1
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this input."
    return str(error)
