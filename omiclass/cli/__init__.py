"""The `omiclass` command. Nothing heavy loads until the arguments have been read."""

import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from omiclass.cli.arguments import parse

# The library's messages name Python's arguments. These give them the command line's words.
_WORDING = {
    r"[\w='.,]+ \((--[^)]+)\)": r"\1",  # The readers name both, as in "transpose (--transpose)".
    r"^X (?=has|lacks)": "The matrix ",
    r"^n_clusters ": "--clusters ",
    r"\bin user_parms\b": "with --ppc",
    r"\buser_parms\b": "--ppc",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    args = parse(sys.argv[1:] if argv is None else argv)
    from omiclass.cli.output import check_destinations

    said: set[str] = set()

    def show_once(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            print(f"omiclass: warning: {_describe(message)}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.simplefilter("ignore", DeprecationWarning)  # Libraries address these to us.
        warnings.showwarning = show_once
        try:
            check_destinations(args)
            import_module(f"omiclass.cli.{args.command}").run(args)
        except BrokenPipeError:  # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            return 130
        except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
            print(f"omiclass: error: {_describe(error)}", file=sys.stderr)
            return 1
    return 0


def _describe(error: Exception | str) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this input."
    message = str(error)
    for python, command_line in _WORDING.items():
        message = re.sub(python, command_line, message)
    return message
