"""The card: one passage in its project's editor."""

from collections.abc import Callable
from typing import Any

from annotator.models import Answer, Lease, Passage, Role, Side, User
from annotator.services.answers import last_answer_id
from annotator.services.jobs import is_under_way
from annotator.services.leases import lease_next
from annotator.services.picker import picker_labels
from annotator.services.sent_back import starting_point
from annotator.services.status import progress_of
from annotator.services.suggestions import among, show_suggestion, suggestion_for
from annotator.views import span_state
from annotator.views.base import ProjectRequest
from modeling.types import Prediction, Task

State = dict[str, Any]

# A template is slow to find that a name is missing.
BLANKS = dict.fromkeys(["correcting", "saved", "problem", "draft"], "")


def _choice_state(
    user: User, passage: Passage, shown: Prediction | None, earlier: Answer | None
) -> State:
    return {
        "marks": earlier.as_marks() if earlier and not earlier.skipped else None,
        "suggested": shown.marks if shown else None,
        "guesses": shown.guesses if shown else (),
    }


# Each editor's template, and what its script is given.
EDITORS: dict[Task, tuple[str, Callable[..., State]]] = {
    "classify": ("label/editors/choices.html", _choice_state),
    "multilabel": ("label/editors/choices.html", _choice_state),
    "spans": ("label/editors/spans.html", span_state.card_state),
}


def next_card(
    request: ProjectRequest, *, undone: Answer | None = None
) -> dict[str, Any]:
    """The context for the next passage in the user's queue, or for having none."""
    return leased_card(request, lease_next(request.project, request.user), undone)


def leased_card(
    request: ProjectRequest, lease: Lease | None, undone: Answer | None = None
) -> dict[str, Any]:
    project = request.project
    card: dict[str, Any]
    if lease is None:
        card = {"importing": is_under_way(project, "import")}
    elif undone and undone.passage_id == lease.passage_id and not undone.skipped:
        undone.refresh_from_db(fields=["superseded_at"])
        card = passage_card(request, lease.passage, suggestion_for(lease), undone)
    else:
        earlier = starting_point(lease.passage, request.user, request.role)
        card = passage_card(request, lease.passage, show_suggestion(lease), earlier)
    return (
        card
        | BLANKS
        | {
            "progress": progress_of(project, request.role),
            "last_answer": last_answer_id.first(request.user.pk, project),
        }
    )


def correction_card(request: ProjectRequest, answer: Answer) -> dict[str, Any]:
    return passage_card(request, answer.passage, None, answer) | {"correcting": True}


def passage_card(
    request: ProjectRequest,
    passage: Passage,
    suggestion: Prediction | None,
    earlier: Answer | None,
) -> dict[str, Any]:
    """`earlier` is the user's own answer, which the editor starts from."""
    project = request.project
    state = picker_state(request)
    offered = {label["id"] for label in state["labels"] if not label["retired"]}
    shown = suggestion and among(offered, suggestion)
    template, state_of = EDITORS[project.task]
    return {
        "passage": passage,
        "is_reserved": passage.side != Side.POOL,
        "editor": template,
        "state": state | state_of(request.user, passage, shown, earlier),
    }


def picker_state(request: ProjectRequest) -> State:
    return {
        "task": request.project.task,
        "labels": picker_labels(request.project),
        "canCreateLabels": request.role >= Role.LEAD,
    }
