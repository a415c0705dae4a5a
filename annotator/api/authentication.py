from rest_framework import authentication, exceptions

from annotator.models import User
from annotator.services.accounts import user_with_token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := user_with_token(key):
            return user, None
        raise exceptions.AuthenticationFailed(
            "That token is unknown or revoked. Create one on your account page."
        )
