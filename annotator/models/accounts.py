from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A person. A superuser is an admin, and leads every project."""


class ApiToken(models.Model):
    """Only a digest is kept, so a copy of the database opens no account."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Identity(models.Model):
    """Who an OpenID Connect provider says a user is. Names and emails can change."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="identity_once")
        ]
