"""Time whole processes side by side, on a scratch database."""

import os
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
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "SODA_CORE_TELEMETRY_ENABLED": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
}


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process
    output: str = ""


@dataclass(frozen=True)
class Command:
    arguments: list
    cwd: Path
    stdin: str = ""
    fails: bool | None = False  # None where the exit code says nothing
    before: object = None  # called before each run, untimed

    def run(self):
        if self.before:
            self.before()
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as printed:
            given.write(self.stdin)
            given.seek(0)
            start = time.perf_counter()
            process = subprocess.Popen(
                self.arguments,
                cwd=self.cwd,
                stdin=given,
                stdout=printed,
                stderr=printed,
                env=os.environ | _NO_TELEMETRY,
            )
            _, status, usage = os.wait4(process.pid, 0)
            elapsed, process.returncode = time.perf_counter() - start, status
            printed.seek(0)
            output = printed.read()
        if self.fails is not None and bool(status) != self.fails:
            sys.exit(f"{self.arguments[0]} exited {os.waitstatus_to_exitcode(status)}:\n{output[-3000:]}")
        return Run(
            elapsed,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
            output,
        )

    def seconds(self):
        return self.run().seconds


def median_runs(commands, rounds=3, before_each=lambda: None, warm_up=True):
    """Takes turns, after one round to warm up, so that a change in the machine's load falls on all alike."""
    runs = {name: [] for name in commands}
    for _ in range(rounds + warm_up):
        for name, command in commands.items():
            before_each()
            runs[name].append(command.run())
    return {name: sorted(done[warm_up:], key=lambda run: run.seconds)[rounds // 2] for name, done in runs.items()}


def medians(commands, rounds=3, before_each=lambda: None):
    return {name: run.seconds for name, run in median_runs(commands, rounds, before_each).items()}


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
