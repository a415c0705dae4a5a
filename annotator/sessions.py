"""Django's sessions and their users, read by queries that are built once."""

from django.contrib.auth import backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import User
from annotator.services.prepared import Prepared, Slot


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if not (session := _unexpired.first(self.session_key, timezone.now())):
            self._session_key = None
        return session


@Prepared
def _unexpired(key: Slot, now: Slot) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


class ModelBackend(backends.ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return _active_user.first(user_id)


@Prepared
def _active_user(pk: Slot) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)
