"""Django's sessions in the database, read by a query that is built once."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.services.prepared import Prepared, Slot


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if not (session := _unexpired.first(self.session_key, timezone.now())):
            self._session_key = None
        return session


@Prepared
def _unexpired(key: Slot, now: Slot) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)
