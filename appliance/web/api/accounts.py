"""Logging in and out."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from appliance.web.access.credentials import LONGEST_PASSWORD
from appliance.web.access.gate import cookie_name, current_login, session_secret
from appliance.web.access.logins import SESSION_S, Logins
from appliance.web.api.common import Body, Name, Problem

router = APIRouter(tags=["access"])


class Credentials(Body):
    name: Name
    password: str = Field(max_length=LONGEST_PASSWORD)


class Login(BaseModel):
    name: str | None = Field(description="Null after logging out, and where there are no accounts.")


@router.post("/login", responses={429: {"model": Problem}})
async def log_in(request: Request, response: Response, body: Credentials) -> Login:
    """Sets a session's cookie. A program sends an API token instead."""
    logins: Logins = request.app.state.logins
    name, secret = await logins.log_in(body.name, body.password, request.client.host if request.client else "")
    logins.log_out(session_secret(request))
    _set_cookie(request, response, secret, SESSION_S)
    return Login(name=name)


@router.post("/logout")
async def log_out(request: Request, response: Response) -> Login:
    request.app.state.logins.log_out(session_secret(request))
    _set_cookie(request, response, "", 0)
    return Login(name=None)


@router.get("/me")
async def me() -> Login:
    """The name that your changes are recorded under."""
    return Login(name=current_login.get())


def _set_cookie(request: Request, response: Response, secret: str, seconds: int) -> None:
    secure = request.scope["scheme"] == "https"
    response.set_cookie(cookie_name(request), secret, seconds, secure=secure, httponly=True, samesite="lax")
