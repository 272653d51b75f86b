import os
import uuid
from pathlib import Path

import duckdb
import duckdb_cli

from harness.engines.base import Database


class DuckDb(Database):
    dialect = "duckdb"
    types = Database.types | {"loose_text": "text COLLATE NOCASE.NOACCENT"}
    driver_error = duckdb.Error
    # The package's own launcher is a Python process, which a kill would leave the client under.
    binary = os.environ.get("SQLASSAY_TEST_DUCKDB") or str(Path(duckdb_cli.__file__).with_name("duckdb"))

    def __init__(self, server, folder):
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


ENGINES = [DuckDb]
