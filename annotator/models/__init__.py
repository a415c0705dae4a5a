"""Tables and their constraints."""

from annotator.models.accounts import ApiToken, User
from annotator.models.answers import Answer, AnswerMark, Lease, Source
from annotator.models.curation import Event, Guidelines, Suspect
from annotator.models.items import Import, Item, Passage, Side
from annotator.models.jobs import Job, Worker
from annotator.models.projects import Label, Membership, Project, Role
from annotator.models.versions import ModelVersion, VectorShard

__all__ = [
    "Answer",
    "AnswerMark",
    "ApiToken",
    "Event",
    "Guidelines",
    "Import",
    "Item",
    "Job",
    "Label",
    "Lease",
    "Membership",
    "ModelVersion",
    "Passage",
    "Project",
    "Role",
    "Side",
    "Source",
    "Suspect",
    "User",
    "VectorShard",
    "Worker",
]
