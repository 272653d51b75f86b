import json
import tempfile
import uuid
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.util import find_spec

from harness.engines.statementwise import Statementwise
from harness.tools import require, slow

_TYPES = {
    "int": "Int32",
    "bigint": "Int64",
    "text": "String",
    "boolean": "Bool",
    "date": "Date32",
    "timestamp": "DateTime64(6, 'UTC')",
    "timestamptz": "DateTime64(6, 'America/Lima')",
    "double": "Float64",
    "float": "Float32",
    "decimal": "Decimal(12, 2)",
    "long_decimal": "Decimal(38, 18)",
}


class ClickHouse(Statementwise):
    """ClickHouse's engine in this process, by way of chdb."""

    dialect = "clickhouse"
    has_naive_times = False
    driver_error = RuntimeError
    table_options = "ENGINE = MergeTree ORDER BY ()"
    types = {kind: f"Nullable({name})" for kind, name in _TYPES.items()} | {
        "loose_text": "LowCardinality(Nullable(String))"
    }

    @staticmethod
    @contextmanager
    def start():
        slow("ClickHouse")
        require(find_spec("chdb"), "chdb")
        # The engine stops with its last connection.
        with (
            tempfile.TemporaryDirectory(prefix="sqlassay_ch_") as folder,
            closing(import_module("chdb").connect(folder)),
        ):
            yield folder

    def __init__(self, server, folder):
        self.server, self.name = server, f"db_{uuid.uuid4().hex}"
        with closing(import_module("chdb").connect(server)) as connection:
            connection.query(f"CREATE DATABASE {self.name}")

    def connect(self):
        connection = import_module("chdb").connect(self.server)
        connection.query(f"USE {self.name}")
        connection.query(f"SET session_timezone = 'Pacific/Chatham', readonly = {self.reads_only:d}")
        return connection

    def fetch(self, connection, statement):
        lines = connection.query(statement, "JSONCompactEachRow").bytes().splitlines()
        return [tuple(json.loads(line)) for line in lines]

    def literal(self, text, kind):
        if kind.startswith("timestamp"):
            return f"parseDateTime64BestEffort('{text}', 6, 'UTC')"
        return f"CAST(unhex('{text.encode().hex()}') AS {_TYPES.get(kind, 'String')})"

    def drop(self):
        self.execute(f"DROP DATABASE {self.name} SYNC")


ENGINES = [ClickHouse]
