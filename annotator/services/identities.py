"""Accounts that an OpenID Connect provider vouches for."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from django.conf import settings
from django.db import transaction

from annotator.models import Identity, User
from annotator.services import invitations
from annotator.services.errors import Refused

Claims = Mapping[str, Any]
NAME_LENGTH = 40


@transaction.atomic
def user_vouched_for(claims: Claims, *, invitation_token: str = "") -> User:
    """Find or create the account. It is never matched by name or email, which anyone
    may be able to choose at the provider.
    """
    invitation = invitation_token and invitations.invitation_with(invitation_token)
    if identity := Identity.objects.filter(**_key(claims)).first():
        user = identity.user
    elif invitation or settings.OIDC_ADMITS_ALL:
        user = User.objects.create_user(_free_name(claims))
        user.identities.create(**_key(claims))
    else:
        raise Refused(
            "You have no account here yet. Open an invitation link, or sign in with "
            "your password and connect the two on your account page."
        )
    if not user.is_active:
        raise Refused("Your account has been switched off. Ask the admin.")
    if invitation:
        invitations.accept(invitation, user)
    return user


def connect(user: User, claims: Claims) -> None:
    identity, _ = Identity.objects.get_or_create(
        **_key(claims), defaults={"user": user}
    )
    if identity.user != user:
        raise Refused("That sign-in belongs to another account here.")


def _key(claims: Claims) -> dict[str, str]:
    return {"issuer": claims["iss"], "subject": claims["sub"]}


def _free_name(claims: Claims) -> str:
    wish = str(claims.get("preferred_username") or claims.get("email") or "")
    stem = re.sub(r"[^\w.+-]", "", wish.partition("@")[0])[:NAME_LENGTH] or "user"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(n for n in names if not User.objects.filter(username__iexact=n))
