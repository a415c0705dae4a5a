"""The first account, personal API tokens, and forgotten passwords."""

import hashlib
import secrets

from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from annotator.models import User
from annotator.services.errors import Refused
from annotator.services.prepared import Prepared, Slot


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
    token = new_secret()
    user.tokens.create(name=name, digest=digest_of(token))
    return token


def user_with_token(token: str) -> User | None:
    return _owner_of.first(digest_of(token))


@Prepared
def _owner_of(digest: Slot) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)


def password_reset_path(user: User) -> str:
    """Where the user can choose a new password: once, and for a day."""
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse(
        "reset-password", args=[who, default_token_generator.make_token(user)]
    )


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
