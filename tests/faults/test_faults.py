import pytest

from tests.faults.harness import faults_of, run_faults


@pytest.mark.parametrize("setup", ["sqlite", "postgresql+redis"])
def test_nothing_is_lost_doubled_or_stuck_after_one_fault_of_each_kind(setup, tmp_path):
    outcome = run_faults(setup, faults_of(setup), seed=0, log=tmp_path / "log")

    assert outcome.problems == []
    assert outcome.turned_away  # So the faults were felt.
