"""The `splitwood` command: it serves the app, or writes a report."""

import argparse
import inspect
import os
import sys
from pathlib import Path

from core import InputError, fit
from splitwood.analysis import analyse

USAGE = """usage: splitwood [FILE] [streamlit flags]
       splitwood report FILE [--target COLUMN] [options] --output NAME.html

The first starts Splitwood, with FILE loaded if given. Flags go to `streamlit run`, such as --server.port 8600.
The second writes the findings on a table or a saved analysis, with no server: as .html, .pptx, .xlsx or .splitwood.
`splitwood report --help` lists its options."""

_ROLES = {
    "count": "how many cases each row stands for",
    "weight": "a survey or importance weight",
    "unit": "what rows of one customer, patient or shop share",
    "time": "the order of a series",
    "exposure": "asks how often: the outcome for each unit of this",
    "duration": "asks how soon: the time watched, or its start and end dates",
}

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
    parser.add_argument("--positive", metavar="CLASS", help="the class of interest; guessed if not given")
    parser.add_argument(
        "--output",
        metavar="NAME",
        required=True,
        help="ending in .html, .pptx, .xlsx or .splitwood",
    )
    parser.add_argument("--template", metavar="FILE", help="a .pptx or .potx file whose look the slides take")
    parser.add_argument(
        "--where", metavar="FORMULA", help="keep only the rows where this SQL condition holds"
    )
    roles = parser.add_argument_group(
        "roles and questions", "Detected unless given. --no-count and the like switch one off."
    )
    for name, help in _ROLES.items():
        several = name in ("unit", "duration")
        roles.add_argument(f"--{name}", metavar="COLUMN", nargs="+" if several else None, help=help)
        roles.add_argument(
            f"--no-{name}", dest=name, action="store_const", const=False, help=argparse.SUPPRESS
        )
    roles.add_argument("--horizon", metavar="TIME", type=float, help="by when, for a duration")
    roles.add_argument(
        "--compare",
        metavar=("COLUMN", "VALUE"),
        nargs="+",
        help="a column of two values, a column and two of its values, or a column and a date",
    )
    given = vars(parser.parse_args(arguments))
    output, template = given.pop("output"), given.pop("template")
    given = {
        name: each[0] if isinstance(each, list) and len(each) == 1 else each for name, each in given.items()
    }
    try:
        found = analyse(given.pop("file"), **given)
        found.save(output, template)
    except (InputError, OSError) as error:
        sys.exit(f"splitwood: {error}")
    print(found.headline)
    for caution in found.cautions:
        print(f"Caution: {caution}", file=sys.stderr)


def serve(arguments: list[str]) -> None:
    flags = list(arguments)
    if flags and not flags[0].startswith("-"):
        file = Path(flags.pop(0))
        if not file.is_file():
            sys.exit(f"splitwood: there is no file {file}")
        os.environ["SPLITWOOD_FILE"] = str(file.resolve())

    from streamlit.web import cli

    cli.main(["run", str(_APP), *flags], prog_name="streamlit")
