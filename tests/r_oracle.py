"""R as an oracle."""

import shutil
import subprocess

import pytest


def run_r(script, package, frame, folder):
    """The numbers that `script` prints, given `frame` as `table`. The test is skipped where R lacks `package`."""
    loading = f"suppressMessages({{library(survival); library({package})}})"
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", loading], check=False).returncode:
        pytest.skip(f"R with its package {package} is not installed.")
    frame.to_csv(folder / "table.csv", index=False)
    (folder / "oracle.R").write_text(
        f'{loading}\ntable <- read.csv("table.csv", stringsAsFactors = TRUE)\n{script}'
    )
    printed = subprocess.run(["Rscript", "oracle.R"], cwd=folder, check=True, capture_output=True).stdout
    return [float(word) for word in printed.split()]
