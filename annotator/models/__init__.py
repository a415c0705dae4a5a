"""Tables and their constraints."""

from annotator.models import lookups  # noqa: F401 (it registers them)
from annotator.models.accounts import ApiToken, Identity, User
from annotator.models.answers import Answer, AnswerMark, Lease, Offer, Source
from annotator.models.curation import BulkChange, Event, Guidelines, PoolFile, Suspect
from annotator.models.experiments import Comparison, Experiment, Fit, Pretraining
from annotator.models.installation import BackupHold, Deletion, RequestCount
from annotator.models.items import Import, Item, Passage, Side
from annotator.models.jobs import Job, Worker
from annotator.models.projects import Label, Membership, Project, Role
from annotator.models.rules import Rule
from annotator.models.scores import HeldOutPredictions, LabelSearch, Scorecard, Target
from annotator.models.team import Comment, Invitation, KnownAnswer, TeamReport
from annotator.models.versions import ModelVersion, VectorShard

__all__ = [
    "Answer",
    "AnswerMark",
    "ApiToken",
    "BackupHold",
    "BulkChange",
    "Comment",
    "Comparison",
    "Deletion",
    "Event",
    "Experiment",
    "Fit",
    "Guidelines",
    "HeldOutPredictions",
    "Identity",
    "Import",
    "Invitation",
    "Item",
    "Job",
    "KnownAnswer",
    "Label",
    "LabelSearch",
    "Lease",
    "Membership",
    "ModelVersion",
    "Offer",
    "Passage",
    "PoolFile",
    "Pretraining",
    "Project",
    "RequestCount",
    "Role",
    "Rule",
    "Scorecard",
    "Side",
    "Source",
    "Suspect",
    "Target",
    "TeamReport",
    "User",
    "VectorShard",
    "Worker",
]
