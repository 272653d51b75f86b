"""Snowflake and BigQuery, which cannot be installed. A program of `harness/stand_ins` takes the client's place."""

import os
import pickle
from contextlib import nullcontext
from pathlib import Path

from harness.engines.base import Database
from harness.tools import TOOLS, require, slow


class Warehouse(Database):
    tool = None  # its environment, which pins other versions of our dependencies
    has_runner = False
    is_quick = bool(os.environ.get("SQLASSAY_TEST_ORACLE"))  # the random checks take over a CPU minute
    error_modes = ("stop",)
    report_mode = "stop"
    isolates_errors = False

    @classmethod
    def start(cls):
        slow(cls.tool)
        require((TOOLS / cls.tool / "installed").exists(), cls.tool)
        return nullcontext()

    def __init__(self, server, folder):
        self._tables, self._file, self._log = {}, folder / "tables.pickle", folder / "queries.pickle"

    def create(self, table, columns, rows=()):
        """Here a column's kind may also be a type of the engine's."""
        self._tables[table] = ({name: self.types.get(kind, kind) for name, kind in columns.items()}, list(rows))

    def client(self, on_error):
        self._file.write_bytes(pickle.dumps(self._tables))
        program = Path(__file__).parents[1] / "stand_ins" / f"on_{self.tool}.py"
        return [TOOLS / self.tool / "bin/python", "-B", program, self._file, self._log]

    @property
    def queries(self):
        """What the last run asked of the engine."""
        return pickle.loads(self._log.read_bytes())

    def drop(self):
        self._tables.clear()


class Snowflake(Warehouse):
    dialect, tool = "snowflake", "fakesnow"
    # The types of the DuckDB under fakesnow, which has none of Snowflake's collations: `loose_text` is plain text.
    types = Database.types | {"int": "bigint", "float": "double"}


class BigQuery(Warehouse):
    dialect, tool = "bigquery", "zetasql"
    types = {  # noqa: RUF012
        **dict.fromkeys(["int", "bigint"], "INT64"),
        **dict.fromkeys(["double", "float"], "FLOAT64"),
        "text": "STRING",
        "loose_text": "STRING COLLATE 'binary'",  # this build of ZetaSQL has no other
        "boolean": "BOOL",
        "date": "DATE",
        "timestamp": "DATETIME",
        "timestamptz": "TIMESTAMP",
        "decimal": "NUMERIC",
        "long_decimal": "BIGNUMERIC",
    }


ENGINES = [Snowflake, BigQuery]
