import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from conformance.column_types import FRACTIONS, LARGE, UUIDS, WHOLE, numbers, others, texts, times, truths
from harness.engines.statementwise import Statementwise
from harness.lab import write_files
from harness.tools import TOOLS, require, slow

HOME = TOOLS / "trino/opt/trino-server"
# Tests run each query once, so the optimising compiler would only cost time.
# The first flag also shrinks the code cache, which a long session of tests then fills.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m", "-XX:+UseSerialGC"]


class Trino(Statementwise):
    """A schema in the memory catalog of a real server."""

    dialect = "trino"
    is_quick = False
    isolates_errors = False
    types = Statementwise.types | {
        "text": "varchar",
        "loose_text": "varchar",
        "timestamp": "timestamp(6)",
        "timestamptz": "timestamp(6) with time zone",
    }
    # test_trino.py has those that cannot be cast to text or read from it.
    column_types = (
        *(numbers(name, "integer", WHOLE) for name in ("tinyint", "smallint", "integer")),
        numbers("bigint", "integer", [*WHOLE, *LARGE]),
        numbers("decimal(12,2)", "decimal(12,2)", FRACTIONS),
        numbers("decimal(38,18)", "decimal", [*FRACTIONS, "1.000000000000000001"]),
        *(numbers(name, "float", [*FRACTIONS, "NaN", "Infinity"]) for name in ("real", "double")),
        texts("varchar"),
        replace(texts("char(20)", "text(20)", is_padded=True), holds_text=False),  # `range` errs on it
        truths("boolean"),
        times("date", "date"),
        times("timestamp(3)", "timestamp"),
        times("timestamp(9) with time zone", "timestamptz"),
        others("time(3)", "time", ["08:30:00", "08:30"], ["17:00:00.5", "17:00:00.500"]),
        others("time(0) with time zone", "time", ["08:30:00+01:00", "07:30:00+00:00"], ["17:00:00+00:00"]),
        others("uuid", "uuid", *UUIDS),
        others("ipaddress", "inet", ["10.0.0.1"], ["fe80::1", "FE80:0::1"]),
    )

    @staticmethod
    def start():
        slow("Trino")
        require(HOME.is_dir() and shutil.which("java") and find_spec("trino"), "Trino's server, driver or Java")
        return trino_server()

    def __init__(self, server, folder, catalog="memory"):
        self.port, self.catalog, self.name = server, catalog, f"db_{uuid.uuid4().hex}"
        self.driver_error = import_module("trino.exceptions").TrinoQueryError
        self.execute(f"CREATE SCHEMA {self.name}")

    def connect(self):
        return import_module("trino.dbapi").connect(
            "127.0.0.1",
            self.port,
            "reader" if self.reads_only else "owner",
            catalog=self.catalog,
            schema=self.name,
            timezone="Pacific/Chatham",
            request_timeout=600,
        )

    def fetch(self, connection, statement):
        return list(map(tuple, connection.cursor().execute(statement).fetchall()))

    def fetch_named(self, connection, statement):
        cursor = connection.cursor().execute(statement)
        return [
            dict(zip((column.name for column in cursor.description), row, strict=True)) for row in cursor.fetchall()
        ]

    def create_typed(self, table, column_type, literals):
        super().create_typed(table, column_type, [f"CAST({literal} AS {column_type})" for literal in literals])

    def literal(self, text, kind):
        return f"CAST(from_utf8(X'{text.encode().hex()}') AS {self.types[kind]})"

    def drop(self):
        """Its few rows go with the server."""


@contextmanager
def trino_server(plugins=("memory",), catalogs=None, options=QUICK_START):
    """One node on loopback, which gives its port. The user `reader` may only SELECT."""
    with tempfile.TemporaryDirectory(prefix="sqlassay_trino_") as name, closing(socket.socket()) as reservation:
        # Bound and not listening: the server can take the port, and nobody else is given it.
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        folder, port = Path(name), reservation.getsockname()[1]
        catalogs = catalogs or {"memory": "connector.name=memory"}
        write_files(folder, _settings(port) | {f"etc/catalog/{key}.properties": text for key, text in catalogs.items()})
        (folder / "plugin").mkdir()
        for plugin in plugins:
            (folder / "plugin" / plugin).symlink_to(HOME / "plugin" / plugin)
        command = ["java", "-Xmx1500m", *options, "-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties"]
        log = folder / "log"
        with log.open("w") as output:
            server = subprocess.Popen(
                [*command, "-cp", f"{HOME}/lib/*", "io.trino.server.TrinoServer"],
                cwd=folder,
                stdout=output,
                stderr=output,
            )
        try:
            deadline = time.monotonic() + 900
            while "SERVER STARTED" not in (logged := log.read_text(errors="replace")) or not _has_a_worker(port):
                assert server.poll() is None and time.monotonic() < deadline, logged[-4000:]
                time.sleep(0.5)
            yield port
        finally:
            server.kill()
            server.wait()


def _has_a_worker(port):
    """The server answers a few seconds before it can share out a query's work."""
    with closing(import_module("trino.dbapi").connect("127.0.0.1", port, "owner")) as connection:
        try:
            return (
                connection.cursor()
                .execute("SELECT count(DISTINCT sequential_number) FROM TABLE(sequence(1, 9))")
                .fetchall()
            )
        except import_module("trino.exceptions").TrinoQueryError as error:
            if error.error_name != "NO_NODES_AVAILABLE":
                raise
            return False


def _settings(port):
    return {
        "etc/config.properties": f"""
            node.environment=test
            node.bind-ip=127.0.0.1
            node.internal-address=127.0.0.1
            http-server.http.port={port}
            http-server.log.enabled=false
            discovery.uri=http://127.0.0.1:{port}
            web-ui.enabled=false
            query.max-history=10
            query.min-expire-age=30s
            """,
        "etc/access-control.properties": "access-control.name=file\nsecurity.config-file=etc/rules.json",
        "etc/rules.json": '{"catalogs": [{"user": "reader", "allow": "read-only"}, {"allow": "all"}]}',
    }


ENGINES = [Trino]
