"""Tables and their constraints."""

from annotator.models.accounts import ApiToken, Identity, User
from annotator.models.answers import Answer, AnswerMark, Lease, Offer, Source
from annotator.models.curation import Event, Guidelines, Suspect
from annotator.models.items import Import, Item, Passage, Side
from annotator.models.jobs import Job, Worker
from annotator.models.projects import Label, Membership, Project, Role
from annotator.models.team import Comment, Invitation, KnownAnswer, TeamReport
from annotator.models.versions import ModelVersion, VectorShard

__all__ = [
    "Answer",
    "AnswerMark",
    "ApiToken",
    "Comment",
    "Event",
    "Guidelines",
    "Identity",
    "Import",
    "Invitation",
    "Item",
    "Job",
    "KnownAnswer",
    "Label",
    "Lease",
    "Membership",
    "ModelVersion",
    "Offer",
    "Passage",
    "Project",
    "Role",
    "Side",
    "Source",
    "Suspect",
    "TeamReport",
    "User",
    "VectorShard",
    "Worker",
]
