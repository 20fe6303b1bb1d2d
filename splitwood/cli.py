"""The `splitwood [FILE] [streamlit flags]` command."""

import inspect
import os
import sys
from pathlib import Path

from core import fit

USAGE = """usage: splitwood [FILE] [streamlit flags]

Starts Splitwood, with FILE loaded if given. Flags go to `streamlit run`, such as --server.port 8600."""

# Beside `core`: at the root of a checkout, and inside an installed package.
_APP = Path(inspect.getfile(fit)).parents[1] / "app.py"


def main() -> None:
    arguments = sys.argv[1:]
    if {"-h", "--help"} & set(arguments):
        print(USAGE)
    else:
        serve(arguments)


def serve(arguments: list[str]) -> None:
    flags = list(arguments)
    if flags and not flags[0].startswith("-"):
        file = Path(flags.pop(0))
        if not file.is_file():
            sys.exit(f"splitwood: there is no file {file}")
        os.environ["SPLITWOOD_FILE"] = str(file.resolve())

    from streamlit.web import cli

    cli.main(["run", str(_APP), *flags], prog_name="streamlit")
