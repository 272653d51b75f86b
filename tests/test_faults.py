"""The fault suite, which every dialect with writes must pass."""

import pytest

from fault_suite.scenarios import NAIVE_LOAD, SCENARIOS
from fault_suite.trials import Trials, stride
from sqlassay.emit.dialect import load_dialect


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_the_target_holds_old_or_checked_rows(client, scenario, record_property):
    if scenario.needs_files and not load_dialect(client.dialect).files:
        client.given(scenario.files)
        with pytest.raises(Exception, match="cannot use local files"):
            client.script()
        return
    trials = Trials(client, scenario, stride()).run_all()
    record_property("fault_trials", (client.dialect, dict(trials.counts)))
    assert trials.violations == []


def test_the_suite_catches_a_plain_delete_and_insert(client, record_property):
    trials = Trials(client, SCENARIOS[0], statements=NAIVE_LOAD).run_all()
    record_property("naive_load", (client.dialect, len(trials.violations), trials.counts.total()))
    kinds = {violation.split(", ")[1] for violation in trials.violations}
    assert kinds >= {"statement fails", "runs overlap", "reader polls"}
