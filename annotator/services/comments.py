"""Comments on passages, and the flags among them that ask for a review."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.models import Answer, Comment, Passage, Project, Role, Source, User
from annotator.services.errors import Refused


@transaction.atomic
def add_comment(passage: Passage, user: User, text: str, *, flag: bool) -> Comment:
    """Sending it again, before anything else is said or settled, changes nothing."""
    if not (text or flag):
        raise Refused("Write a comment, or flag the item.")
    last = passage.comments.order_by("pk").last()
    repeats = last and (last.author_id, last.text, last.flag) == (user.pk, text, flag)
    if last and repeats and (not flag or open_flags(passage.project).contains(last)):
        return last
    return passage.comments.create(
        project=passage.project, author=user, text=text, flag=flag
    )


def open_flags(project: Project) -> QuerySet[Comment]:
    """Those that no review has come after. Undoing a review thus reopens them."""
    since = _reviews().filter(created_at__gt=OuterRef("created_at"))
    return project.comments.filter(~Exists(since), flag=True)


def dismiss_flags(passage: Passage) -> None:
    """The comments stay, and so does the label."""
    open_flags(passage.project).filter(passage=passage).update(flag=False)


def comments_for(user: User, role: Role, project: Project) -> QuerySet[Comment]:
    """Annotators see their own, and a reviewer's once it can no longer sway them."""
    comments = project.comments.select_related("author").order_by("pk")
    if role >= Role.REVIEWER:
        return comments
    mine = Answer.objects.current().filter(passage=OuterRef("passage"), author=user)
    by_its_reviewer = _reviews().filter(author=OuterRef("author"))
    return comments.filter(Q(author=user) | Exists(mine) & Exists(by_its_reviewer))


def _reviews() -> QuerySet[Answer]:
    standing = Answer.objects.current().filter(source=Source.REVIEW)
    return standing.filter(passage=OuterRef("passage"))
