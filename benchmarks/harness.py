"""What the benchmarks share: tables, timing, R peers and the printed result."""

import json
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

TABLES = Path(__file__).resolve().parents[2] / "shared" / "data" / "tables"
TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Case:
    name: str
    frame: pd.DataFrame
    target: str
    task: str

    def split(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Training rows, and every fifth row to test on."""
        held = np.arange(len(self.frame)) % 5 == 4
        return self.frame[~held], self.frame[held]

    def with_class_codes(self) -> "Case":
        """Classes as 0, 1 and so on, so that everyone's loss is worked out alike."""
        if self.task == "regression":
            return self
        codes = self.frame[self.target].astype("category").cat.codes
        return replace(self, frame=self.frame.assign(**{self.target: codes}))


def generated(n_rows: int, task: str, n_columns: int = 20, seed: int = 0) -> Case:
    """Friedman's first function of five uniform columns, plus noise; as classes, above its median or not."""
    rng = np.random.default_rng(seed)
    x = rng.random((n_columns, n_rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    y += rng.normal(size=n_rows)
    frame = pd.DataFrame({f"x{j}": x[j] for j in range(n_columns)})
    frame["y"] = y if task == "regression" else (y > np.median(y)).astype(int)
    return Case(f"generated {task}", frame, "y", task)


def real_tables(least_rows: int = 0) -> Iterator[Case]:
    """The tables in ../shared/data/tables, if that folder exists, as their manifest describes them."""
    manifest = TABLES / "manifest.json"
    for entry in json.loads(manifest.read_text("utf-8")) if manifest.exists() else []:
        if entry["rows"] >= least_rows:
            frame = pd.read_csv(TABLES / entry["file"], keep_default_na=False, na_values=["", " "])
            frame = frame.drop(columns=[drop["column"] for drop in entry["drop"]])
            frame = frame.dropna(subset=entry["target"]).reset_index(drop=True)
            if "dteday" in frame:
                frame["dteday"] = pd.to_datetime(frame["dteday"])
            frame = frame.astype(dict.fromkeys(frame.select_dtypes(["str", "object"]), "category"))
            yield Case(entry["file"].split(".")[0], frame, entry["target"], entry["task"])


def numeric(frame: pd.DataFrame) -> pd.DataFrame:
    """For peers that take only numbers: levels as their codes, and dates as days."""
    codes = {n: v.cat.codes for n, v in frame.items() if isinstance(v.dtype, pd.CategoricalDtype)}
    days = {n: (v - pd.Timestamp(0)).dt.days for n, v in frame.items() if v.dtype.kind == "M"}
    return frame.assign(**codes, **days)


def timed(work: Callable[[], Any], budget: float = 1.0) -> tuple[float, Any]:
    """The best wall time of up to five runs, stopping once `budget` seconds are spent, and the result."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def traced(work: Callable[[], Any]) -> tuple[float, int, Any]:
    """The wall time of one run, the most bytes that it had allocated at once, and the result."""
    tracemalloc.start()
    seconds, result = timed(work, 1e-9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak, result


def run_r(script: str, **frames: pd.DataFrame) -> list[float]:
    """The numbers that an R script prints. Each frame is an R variable, with its columns' names made safe.

    The script can call `timed(function() ...)`, which works as ours does and gives `$seconds` and `$result`.
    """
    lines = [
        "timed <- function(work) { times <- c(); while (length(times) < 5 && sum(times) < 1) {",
        "start <- Sys.time(); result <- work(); times <- c(times, difftime(Sys.time(), start, units='secs'))",
        "}; list(seconds=as.numeric(min(times)), result=result) }",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames.items():
            frame.to_csv(Path(folder, f"{name}.csv"), index=False)
            lines.append(f"{name} <- read.csv('{name}.csv', stringsAsFactors=TRUE, na.strings='')")
        Path(folder, "peer.R").write_text("\n".join([*lines, script]), "utf-8")
        done = subprocess.run(
            ["Rscript", "peer.R"], cwd=folder, stdout=subprocess.PIPE, text=True, check=True
        )
    return [float(word) for word in done.stdout.split()]


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def print_row(*cells: object) -> None:
    """One line of a Markdown table, as soon as it is known."""
    texts = [
        f"{c:.4g}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else str(c) for c in cells
    ]
    print("| " + " | ".join(texts) + " |", flush=True)


def print_head(*heads: str) -> None:
    print_row(*heads)
    print_row(*["---"] * len(heads))


def print_ratios(cases: Sequence[Mapping[str, float]]) -> None:
    """Each named ratio over all the cases. Higher is better."""
    for measure in cases[0]:
        ratios = [case[measure] for case in cases]
        print(f"{measure}: geometric mean {geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")
