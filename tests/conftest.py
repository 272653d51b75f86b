from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

import sqlassay
from harness.browser import browser, show  # noqa: F401 - fixtures
from harness.engines import all_engines
from harness.lab import Lab, write_files
from sqlassay.dialect import load_dialect

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_ambient_database(monkeypatch):
    monkeypatch.delenv("SQLASSAY_DB", raising=False)


ENGINES = all_engines()


@pytest.fixture(scope="session")
def servers():
    """Gives an engine's server, started on first use."""
    with ExitStack() as running:
        yield cache(lambda label: running.enter_context(ENGINES[label].start()))


@pytest.fixture
def server(servers):
    return servers("postgres")


def _lab(request, tmp_path, servers):
    label, _, client = request.param.partition("-")
    database = ENGINES[label](servers(label), tmp_path)
    yield Lab(tmp_path / "project", database, bool(client))
    database.drop()


def _ways(wanted=lambda engine: True):
    engines = {label: engine for label, engine in ENGINES.items() if wanted(engine)}
    runners = [label for label, engine in engines.items() if engine.has_runner]
    return sorted(runners + [f"{label}-client" for label, engine in engines.items() if engine.has_client])


def _writes(engine):
    return "write" not in load_dialect(engine.dialect).cannot


# The conformance suites: every engine, or every one that writes, through the runner and through its stock client.
anywhere = pytest.fixture(params=_ways(), name="anywhere")(_lab)
writer = pytest.fixture(params=_ways(_writes), name="writer")(_lab)
quick_client = pytest.fixture(params=[way for way in _ways(lambda e: e.is_quick) if "-" in way], name="quick_client")(
    _lab
)
writing_client = pytest.fixture(params=[way for way in _ways(_writes) if "-" in way], name="writing_client")(_lab)
one_way_each = {way.partition("-")[0]: way for way in reversed(_ways())}
each_engine = pytest.fixture(params=sorted(one_way_each.values()), name="each_engine")(_lab)
client_or_runner = {way.partition("-")[0]: way for way in _ways(_writes)}
each_writer = pytest.fixture(params=sorted(client_or_runner.values()), name="each_writer")(_lab)

# On DuckDB and PostgreSQL: `lab` runs a test in all four ways,
# `client` through both stock clients, `duck` and `pg` on one engine.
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
