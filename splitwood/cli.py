"""The `splitwood` command: it serves the app, or writes a report."""

import argparse
import inspect
import os
import sys
from pathlib import Path

from core import InputError, fit
from splitwood.analysis import analyse

USAGE = """usage: splitwood [FILE] [streamlit flags]
       splitwood report FILE [--target COLUMN] --output NAME.html

The first starts Splitwood, with FILE loaded if given. Flags go to `streamlit run`, such as --server.port 8600.
The second writes the findings on a table or a saved analysis, with no server."""

# Beside `core`: at the root of a checkout, and inside an installed package.
_APP = Path(inspect.getfile(fit)).parents[1] / "app.py"


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["report"]:
        report(arguments[1:])
    elif {"-h", "--help"} & set(arguments):
        print(USAGE)
    else:
        serve(arguments)


def report(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("splitwood report", description="Write the findings on a file.")
    parser.add_argument("file", metavar="FILE", help="a table or a saved analysis")
    parser.add_argument("--target", metavar="COLUMN", help="the outcome to explain; guessed if not given")
    parser.add_argument("--output", metavar="NAME.html", required=True)
    given = parser.parse_args(arguments)
    try:
        found = analyse(given.file, given.target)
        found.save(given.output)
    except (InputError, OSError) as error:
        sys.exit(f"splitwood: {error}")
    print(found.headline)


def serve(arguments: list[str]) -> None:
    flags = list(arguments)
    if flags and not flags[0].startswith("-"):
        file = Path(flags.pop(0))
        if not file.is_file():
            sys.exit(f"splitwood: there is no file {file}")
        os.environ["SPLITWOOD_FILE"] = str(file.resolve())

    from streamlit.web import cli

    cli.main(["run", str(_APP), *flags], prog_name="streamlit")
