from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.forms.accounts import NewAccountForm, TokenForm
from annotator.forms.base import refusals_shown_on
from annotator.models import User
from annotator.services import accounts
from annotator.views.base import UserRequest


def sign_in_as(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="annotator.sessions.ModelBackend")


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not accounts.opens_setup(token):
        messages.error(request, "That link has been used, or is incomplete.")
        return redirect("sign-in")
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            accounts.save_first_admin(user := form.save(commit=False))
            sign_in_as(request, user)
            return redirect("projects")
    return render(request, "accounts/setup.html", {"form": form})


@never_cache
def account(request: UserRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    new_token = None
    if form.is_valid():
        new_token = accounts.create_token(request.user, form.cleaned_data["name"])
        form = TokenForm()
    context = {
        "form": form,
        "new_token": new_token,
        "tokens": request.user.tokens.all(),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    request.user.tokens.filter(pk=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


def change_password(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})


sign_in = auth_views.LoginView.as_view(
    template_name="accounts/sign_in.html",
    extra_context={"needs_admin": accounts.needs_admin},
)
sign_out = auth_views.LogoutView.as_view()
