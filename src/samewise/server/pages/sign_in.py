"""Trade a token for a cookie, so that a browser can use a server that needs tokens."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import RedirectResponse, Response

from samewise.server.guard import cookie_name
from samewise.server.pages.rendering import page

router = APIRouter()

_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def sign_in_form(request: Request, next: str = "/") -> Response:
    if request.app.state.access.anyone:
        return RedirectResponse("/", 303)
    return page(request, "sign_in.html", next=next, refused=False)


@router.post("/sign-in")
def sign_in(
    request: Request, token: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/"
) -> Response:
    access, token = request.app.state.access, token.strip()
    if access.by_token(token) is None:
        form = page(request, "sign_in.html", next=next, refused=True)
        form.status_code = 403
        return form
    response = RedirectResponse(next if _OWN_PAGE.fullmatch(next) else "/", 303)
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        cookie_name(request), access.cookie_for(token), httponly=True, secure=is_secure
    )
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(cookie_name(request))
    return response
