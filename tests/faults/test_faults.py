import pytest

from tests.faults.breaking import FAULTS
from tests.faults.harness import run_faults


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_nothing_is_lost_doubled_or_stuck_after_one_fault_of_each_kind(
    database, tmp_path
):
    outcome = run_faults(database, list(FAULTS), seed=0, log=tmp_path / "log")

    assert outcome.problems == []
    assert outcome.turned_away  # So the faults were felt.
