"""Real databases to test against, each with its driver and its stock client."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import duckdb_cli
import psycopg


class Database:
    def execute(self, sql):
        with closing(self.connect()) as connection:
            connection.execute(sql)

    def rows(self, query):
        with closing(self.connect()) as connection:
            return connection.execute(query).fetchall()

    def run_client(self, script, cwd, on_error="continue", env=None):
        return subprocess.run(
            self.client(on_error),
            input=script,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )


class DuckDb(Database):
    dialect = "duckdb"
    error_modes = ("continue", "stop")
    driver_error = duckdb.Error
    # The package's own launcher is a Python process, which a kill would leave the client under.
    binary = os.environ.get("SQLASSAY_TEST_DUCKDB") or str(Path(duckdb_cli.__file__).with_name("duckdb"))

    def __init__(self, folder):
        self.url = str(folder / f"db_{uuid.uuid4().hex[:8]}.duckdb")
        with duckdb.connect() as connection:  # in a format that older clients open too
            connection.execute(f"ATTACH '{self.url}' (STORAGE_VERSION 'v1.4.0')")

    def connect(self):
        return duckdb.connect(self.url)

    def client(self, on_error):
        return [self.binary, "-csv", "-nullvalue", "", *(["-bail"] if on_error == "stop" else []), self.url]

    def has_waiting_session(self):
        return False  # it fails one of two writers, and never makes it wait

    def drop(self):
        Path(self.url).unlink()


class Postgres(Database):
    dialect = "postgres"
    error_modes = ("continue", "stop", "savepoint")
    driver_error = psycopg.Error

    def __init__(self, server):
        self.server, self.name = server, f"db_{uuid.uuid4().hex}"
        self.url = server.url(self.name)
        server.execute(f"CREATE DATABASE {self.name} STRATEGY file_copy")

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)

    def client(self, on_error):
        flags = {"continue": [], "stop": ["-vON_ERROR_STOP=1"], "savepoint": ["-vON_ERROR_ROLLBACK=on"]}[on_error]
        return [str(self.server.tools / "psql"), "-Xq", "--csv", *flags, self.url]

    def has_waiting_session(self):
        return bool(self.rows("SELECT 1 FROM pg_locks WHERE NOT granted"))

    def drop(self):
        self.server.execute(f"DROP DATABASE {self.name} WITH (FORCE)")


def postgres_tools():
    """The folder of initdb and psql, or None. Debian keeps it off PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return Path(found[-1]).resolve().parent if found[-1] else None


class PostgresServer:
    def __init__(self, tools, folder):
        self.tools, self.folder = tools, folder

    def url(self, database, user="postgres"):
        return f"postgresql://{user}@/{database}?host={self.folder}"

    def execute(self, sql):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(sql)


@contextmanager
def postgres_server(tools, settings="-c fsync=off"):
    """A throwaway server that listens only on a socket in its own folder."""
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="sqlassay_pg_") as folder:
        if user:
            shutil.chown(folder, user)

        def call(tool, *arguments):
            command = [tools / tool, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "-o", f"-k {folder} -c listen_addresses='' {settings}", "-l", f"{folder}/log", "-w", "start")
        try:
            yield PostgresServer(tools, folder)
        finally:
            call("pg_ctl", "-m", "immediate", "stop")
