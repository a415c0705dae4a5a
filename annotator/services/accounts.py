"""The first account, and personal API tokens."""

import hashlib
import secrets

from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.models import ApiToken, User
from annotator.services.errors import Refused


def needs_admin() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def setup_token() -> str:
    """The secret in the link that creates the admin. It works while none exists."""
    return salted_hmac("setup", "admin", algorithm="sha256").hexdigest()[:32]


def opens_setup(token: str) -> bool:
    return constant_time_compare(token, setup_token()) and needs_admin()


@transaction.atomic
def save_first_admin(user: User) -> None:
    if not needs_admin():
        raise Refused("This link has been used. Sign in instead.")
    user.is_superuser = user.is_staff = True
    user.save()


def create_token(user: User, name: str) -> str:
    """Return the new token. It cannot be shown again."""
    token = secrets.token_urlsafe(32)
    user.tokens.create(name=name, digest=_digest(token))
    return token


def user_with_token(token: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=_digest(token), user__is_active=True)
    found = tokens.select_related("user").first()
    return found.user if found else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
