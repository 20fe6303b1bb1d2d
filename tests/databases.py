"""Our SQL, run in real databases. The two servers are started on first use, on a socket in a temporary folder."""

import atexit
import contextlib
import functools
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pymysql
import pytest

from core.export.query import TABLE

RUN = ("sqlite", "duckdb", "postgres", "mysql")
"""The dialects that the tests have a database for."""
_TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "u": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP(6)"}
# PostgreSQL refuses to run as root.
_ACCOUNT = {"user": "nobody"} if os.name == "posix" and os.geteuid() == 0 else {}


def _program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not installed; Debian has it in postgresql or mariadb-server")
    return found


def _folder():
    folder = tempfile.mkdtemp(prefix="splitwood-db-")
    atexit.register(shutil.rmtree, folder)
    if _ACCOUNT:
        shutil.chown(folder, **_ACCOUNT)
    return folder


def _serve(folder, install, server, connect):
    """A connection to a new server, which stops when the tests end."""
    log = Path(folder, "log")
    with log.open("w") as output:
        options = {"cwd": folder, "stdout": output, "stderr": output, **_ACCOUNT}
        assert subprocess.run(install, **options).returncode == 0, log.read_text()
        process = subprocess.Popen(server, **options)
    atexit.register(process.wait)
    atexit.register(process.terminate)
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(psycopg.OperationalError, pymysql.OperationalError):
            connection = connect()
            atexit.register(connection.close)
            return connection
        time.sleep(0.1)
    pytest.fail(log.read_text())


@functools.cache
def _postgres():
    initdb, postgres, folder = _program("initdb"), _program("postgres"), _folder()
    return _serve(
        folder,
        [initdb, "-D", "data", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
        # Dates are shown day first, which SQL that reads a date's text gets wrong.
        [postgres, "-D", "data", "-k", folder, "-F", "--listen_addresses=", "--DateStyle=SQL,DMY"],
        lambda: psycopg.connect(host=folder, user="tests", dbname="postgres", autocommit=True),
    )


@functools.cache
def _mariadb():
    install, mariadbd, folder = _program("mariadb-install-db"), _program("mariadbd"), _folder()
    shared, socket = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"], f"{folder}/socket"
    connection = _serve(
        folder,
        [install, *shared, "--auth-root-authentication-method=normal", "--skip-test-db"],
        [mariadbd, *shared, f"--socket={socket}", "--skip-networking"],
        lambda: pymysql.connect(unix_socket=socket, user="root", autocommit=True),
    )
    connection.cursor().execute("CREATE DATABASE tests CHARACTER SET utf8mb4")
    connection.select_db("tests")
    return connection


_CONNECT = {
    "sqlite": lambda: sqlite3.connect(":memory:"),
    "duckdb": duckdb.connect,
    "postgres": _postgres,
    "mysql": _mariadb,
}


def _cells(values, kind):
    if values.dtype.kind == "M":
        values = values.dt.strftime("%Y-%m-%d") if kind == "DATE" else values.map(str, na_action="ignore")
    return [None if pd.isna(value) else value for value in values.tolist()]


def run(dialect, statement, frame, types=None):
    """The result of `statement`, with `frame` as `TABLE`. `types` gives some columns another SQL type."""
    frame = frame.assign(place=np.arange(len(frame)))
    kinds = {name: _TYPES.get(values.dtype.kind, "TEXT") for name, values in frame.items()} | (types or {})
    if dialect == "mysql":
        own = {"TIMESTAMP(6)": "DATETIME(6)", "REAL": "FLOAT"}
        kinds = {name: own.get(kind, kind) for name, kind in kinds.items()}
    quote, mark = "`" if dialect == "mysql" else '"', "?" if dialect in ("sqlite", "duckdb") else "%s"
    columns = ", ".join(f"{quote}{name.replace(quote, 2 * quote)}{quote} {kinds[name]}" for name in frame)
    cursor = _CONNECT[dialect]().cursor()
    cursor.execute(f"DROP TABLE IF EXISTS {TABLE}")
    cursor.execute(f"CREATE TABLE {TABLE} ({columns})")
    cells = {name: _cells(values, kinds[name]) for name, values in frame.items()}
    if dialect == "duckdb":  # It inserts single rows very slowly.
        cursor.register("given", pd.DataFrame(cells, dtype=object))
        cursor.execute(f"INSERT INTO {TABLE} SELECT * FROM given")
    else:
        insert = f"INSERT INTO {TABLE} VALUES ({', '.join([mark] * len(cells))})"
        cursor.executemany(insert, list(zip(*cells.values(), strict=True)))
    cursor.execute(statement)
    result = pd.DataFrame(list(cursor.fetchall()), columns=[column[0] for column in cursor.description])
    return result.sort_values("place", ignore_index=True).drop(columns="place")


def evaluate(dialect, expressions, frame, types=None):
    """Rows by expressions."""
    named = ", ".join(f"{expression} AS e{place}" for place, expression in enumerate(expressions))
    result = run(dialect, f"SELECT place, {named} FROM {TABLE}", frame, types)
    return result.set_axis(range(len(expressions)), axis=1)


def query(frame, expressions):
    """What SQLite, and then DuckDB, make of expressions in standard SQL."""
    return [evaluate(dialect, expressions, frame) for dialect in ("sqlite", "duckdb")]


def answers(expression, frame):
    """One expression's value for each row, as a list from each database."""
    return [result[0].tolist() for result in query(frame, [expression])]


def agrees(model, frame, found):
    """Whether a column from a database is what the model predicts for `frame`."""
    expected = model.predict(frame)
    if model.outcome.is_class:
        return found.tolist() == expected.tolist()
    return np.allclose(found.astype(float), expected, rtol=1e-9)


def same_predictions(model, frame):
    return all(agrees(model, frame, result[0]) for result in query(frame, [model.to_sql()]))
