"""The fault suite, which every dialect with writes must pass."""

from importlib import import_module
from importlib.util import find_spec

import pytest

import sqlassay
from fault_suite.dimension import SCD2
from fault_suite.scenarios import SCENARIOS
from fault_suite.trials import Trials, stride
from sqlassay.faults import Code


def trials_for(dialect):
    name = f"fault_suite.{dialect}"
    return import_module(name).Trials if find_spec(name) else Trials


@pytest.mark.parametrize("scenario", [*SCENARIOS, SCD2], ids=lambda scenario: scenario.name)
def test_the_target_holds_old_or_checked_rows(writing_client, scenario, record_property):
    lab = writing_client.given(scenario.files)
    if refusals := sqlassay.validate(lab.folder, dialects=lab.dialect):
        assert {fault.code for fault in refusals} == {Code.UNSUPPORTED} and lab.dialect != "duckdb"
        return
    trials = trials_for(lab.dialect)(lab, scenario, stride()).run_all()
    record_property("fault_trials", (lab.database.label(), dict(trials.counts)))
    assert trials.violations == []


def test_the_suite_catches_a_plain_delete_and_insert(writing_client, record_property):
    suite = trials_for(writing_client.dialect)
    trials = suite(writing_client, SCENARIOS[0], statements=suite.naive_load).run_all()
    record_property("naive_load", (writing_client.database.label(), len(trials.violations), trials.counts.total()))
    assert {violation.split(", ")[1] for violation in trials.violations} >= suite.naive_violations
