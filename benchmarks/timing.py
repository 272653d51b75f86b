"""Time whole processes side by side, on a scratch database."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb_cli
import psycopg

SQLASSAY = str(Path(sys.executable).with_name("sqlassay"))
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "SODA_CORE_TELEMETRY_ENABLED": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
}


@dataclass(frozen=True)
class Command:
    arguments: list
    cwd: Path
    stdin: str = ""
    fails: bool = False

    def seconds(self):
        start = time.perf_counter()
        done = subprocess.run(
            self.arguments,
            cwd=self.cwd,
            input=self.stdin,
            env=os.environ | _NO_TELEMETRY,
            capture_output=True,
            text=True,
        )
        elapsed = time.perf_counter() - start
        if bool(done.returncode) != self.fails:
            sys.exit(f"{self.arguments[0]} exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return elapsed


def medians(commands, rounds=3, before_each=lambda: None):
    """Takes turns, after one round to warm up, so that a change in the machine's load falls on all alike."""
    times = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            before_each()
            times[name].append(command.seconds())
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


@dataclass(frozen=True)
class Scratch:
    dialect: str
    url: str
    folder: Path

    def client(self, script, fails=False):
        duckdb = [str(Path(duckdb_cli.__file__).with_name("duckdb")), "-csv", self.url]
        psql = ["psql", "-Xq", "--csv", "-vON_ERROR_STOP=1", self.url]
        return Command(duckdb if self.dialect == "duckdb" else psql, self.folder, script, fails)

    def execute(self, sql):
        self.client(sql + ";").seconds()


@contextmanager
def scratch(postgres_url=None):
    with tempfile.TemporaryDirectory() as folder:
        if not postgres_url:
            yield Scratch("duckdb", f"{folder}/bench.duckdb", Path(folder))
            return
        name = f"bench_{uuid.uuid4().hex}"
        with psycopg.connect(postgres_url, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
            try:
                yield Scratch(
                    "postgres", f"{postgres_url}{'&' if '?' in postgres_url else '?'}dbname={name}", Path(folder)
                )
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
