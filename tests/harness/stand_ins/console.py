"""What the stand-ins for a warehouse's client share. Each runs in an environment of its own, and offline."""

import csv
import pickle
import sys
from pathlib import Path


class QueryError(Exception):
    pass


def _refuse_network(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print(f"ERROR: a stand-in must stay offline, and met {event}", file=sys.stderr)
        raise PermissionError(event)


sys.addaudithook(_refuse_network)


def print_rows(names, rows):
    csv.writer(sys.stdout).writerows([names, *rows])


def main(engine_class):
    """Runs the script on standard input against the pickled tables, and pickles the queries that it took."""
    tables, log = map(Path, sys.argv[1:])
    engine = engine_class(pickle.loads(tables.read_bytes()))
    try:
        engine.run(sys.stdin.buffer.read().decode())
    except QueryError as error:
        sys.exit(f"ERROR: {error}")
    finally:
        log.write_bytes(pickle.dumps(engine.queries))
