"""What the worker does for a team."""

import numpy as np

from annotator.models import Project
from annotator.services.sharing import next_assigned
from annotator.services.team_report import store_report
from annotator.worker.runs import Run
from annotator.worker.workspace import Workspace
from modeling.types import Rows


def measure_team(run: Run) -> None:
    store_report(run.project)


def with_assigned(project: Project, workspace: Workspace, ranked: Rows) -> Rows:
    """Add the assigned rows that come next: unranked, they still get suggestions."""
    rows = [workspace.rows[pk] for pk in next_assigned(project) if pk in workspace.rows]
    return np.concatenate([ranked, np.setdiff1d(rows, ranked)]).astype(np.intp)
