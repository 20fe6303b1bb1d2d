"""The `splitwood [FILE] [streamlit flags]` command."""

import os
import sys
from pathlib import Path

from streamlit.web import cli

USAGE = """usage: splitwood [FILE] [streamlit flags]

Starts Splitwood, with FILE loaded if given. Flags go to `streamlit run`, such as --server.port 8600."""


def main() -> None:
    flags = sys.argv[1:]
    if {"-h", "--help"} & set(flags):
        print(USAGE)
        return
    if flags and not flags[0].startswith("-"):
        file = Path(flags.pop(0))
        if not file.is_file():
            sys.exit(f"splitwood: there is no file {file}")
        os.environ["SPLITWOOD_FILE"] = str(file.resolve())
    cli.main(["run", str(Path(__file__).with_name("app.py")), *flags], prog_name="streamlit")
