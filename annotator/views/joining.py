"""Ways in that need no mail server: an invitation, and a link for a new password."""

from axes.utils import reset as lift_lockout
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.forms.accounts import NewAccountForm
from annotator.models import Invitation, User
from annotator.services import accounts, invitations
from annotator.services.access import open_account
from annotator.services.errors import Refused
from annotator.views.accounts import sign_in_as
from annotator.views.base import UserRequest


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link spends nothing, since chat apps open links to preview them."""
    form = NewAccountForm(request.POST or None)
    try:
        invitation = invitations.invitation_with(token)
        if request.method == "POST" and isinstance(request.user, User):
            return _let_in(invitation, request.user)
        if form.is_valid():
            welcome = _let_in(invitation, user := form.save(commit=False))
            sign_in_as(request, user)
            return welcome
    except Refused as refusal:
        return render(request, "accounts/spent.html", {"cause": refusal}, status=404)
    context = {"invitation": invitation, "token": token, "form": form}
    return render(request, "accounts/join.html", context)


def _let_in(invitation: Invitation, user: User) -> HttpResponse:
    invitations.accept(invitation, user)
    return redirect("label", invitation.project_id)


@require_POST
def make_reset_link(request: UserRequest, user_id: int) -> HttpResponse:
    owner = open_account(request.user, user_id)
    link = request.build_absolute_uri(accounts.password_reset_path(owner))
    return render(request, "accounts/_reset_link.html", {"owner": owner, "link": link})


class ResetPassword(PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("sign-in")

    def form_valid(self, form: SetPasswordForm) -> HttpResponse:
        lift_lockout(username=form.user.get_username())
        messages.success(self.request, "Your password is set. Sign in with it.")
        return super().form_valid(form)
