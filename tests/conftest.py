from collections import Counter, defaultdict

import pytest
from hypothesis import HealthCheck, settings

import sqlassay
from harness.engines import DuckDb, Postgres, postgres_server, postgres_tools
from harness.lab import Lab, write_files
from harness.tools import require

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_ambient_database(monkeypatch):
    monkeypatch.delenv("SQLASSAY_DB", raising=False)


@pytest.fixture(scope="session")
def server():
    with postgres_server(require(postgres_tools(), "PostgreSQL's server")) as running:
        yield running


def _lab(request, tmp_path):
    dialect, _, client = request.param.partition("-")
    database = DuckDb(tmp_path) if dialect == "duckdb" else Postgres(request.getfixturevalue("server"))
    yield Lab(tmp_path / "project", database, bool(client))
    database.drop()


# `lab` runs a test in all four ways, `client` through both stock clients, `duck` and `pg` on one engine.
lab = pytest.fixture(params=["duckdb", "duckdb-client", "postgres", "postgres-client"], name="lab")(_lab)
client = pytest.fixture(params=["duckdb-client", "postgres-client"], name="client")(_lab)
runner = pytest.fixture(params=["duckdb", "postgres"], name="runner")(_lab)
duck = pytest.fixture(params=["duckdb", "duckdb-client"], name="duck")(_lab)
pg = pytest.fixture(params=["postgres", "postgres-client"], name="pg")(_lab)


@pytest.fixture
def project(tmp_path):
    """Writes files into a project's folder, and returns the folder."""
    return lambda files: write_files(tmp_path / "project", files)


@pytest.fixture
def faults(project):
    return lambda files, **options: sqlassay.validate(project(files), **options)


def pytest_terminal_summary(terminalreporter):
    """Print the fault suite's counts, which the manual quotes."""
    reports = [report for outcome in ("passed", "failed") for report in terminalreporter.stats.get(outcome, [])]
    totals = defaultdict(Counter)
    for name, value in (entry for report in reports for entry in report.user_properties):
        if name == "fault_trials":
            totals[value[0]].update(value[1])
        elif name == "naive_load":
            terminalreporter.write_line("plain DELETE and INSERT on {}: {} violations in {} trials".format(*value))
    for dialect, counts in sorted(totals.items()):
        terminalreporter.write_line(f"fault trials on {dialect}: {counts.total()} {dict(counts)}")
