import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from harness.engines.base import Database
from harness.tools import require


class Postgres(Database):
    dialect = "postgres"
    error_modes = ("continue", "stop", "savepoint")
    report_mode = "stop"
    driver_error = psycopg.Error
    placeholder = "%s"
    types = Database.types | {"loose_text": "text COLLATE loose"}

    @staticmethod
    def start():
        return postgres_server(require(postgres_tools(), "PostgreSQL's server"))

    def __init__(self, server, folder):
        self.server, self.name = server, f"db_{uuid.uuid4().hex}"
        self.url = server.url(self.name)
        server.execute(f"CREATE DATABASE {self.name} STRATEGY file_copy")

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)

    def create(self, table, columns, rows=()):
        self.execute(
            "CREATE COLLATION IF NOT EXISTS loose (provider = icu, locale = '@colStrength=primary', deterministic = false)"
        )
        super().create(table, columns, rows)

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


ENGINES = [Postgres]
