"""A form that outlived its login, or its page, is not lost."""

from fastapi import Request
from fastapi.responses import Response
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from receptionist.web.backend import Backend
from receptionist.web.forms import markup
from receptionist.web.pages.rendering import html
from receptionist.web.pages.session import current_user, is_same_origin

_MOST_BYTES = 64 * 1024  # read before a login; a file cannot be kept in a page anyway


class KeptForm(BaseModel):
    """It rides in the sign-in form, so the server stores nothing for somebody who is not signed in."""

    action: str
    fields: list[tuple[str, str]]

    @classmethod
    async def sent_in(cls, request: Request, backend: Backend) -> "KeptForm | None":
        """Never for a form from another site, which would arrive without the login too."""
        is_plain = request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
        length = request.headers.get("content-length", "")
        if not (is_plain and length.isdecimal() and int(length) <= _MOST_BYTES and is_same_origin(request, backend)):
            return None
        form = await request.form()
        action = f"{request.url.path}?{request.url.query}".rstrip("?")
        is_kept = "request_key" in form and action != "/logout"
        return cls(action=action, fields=markup.without_secrets(form)) if is_kept else None

    @classmethod
    def read(cls, text: str) -> "KeptForm | None":
        try:
            kept = cls.model_validate_json(text)
        except ValidationError:
            return None
        return kept if markup.is_local_address(kept.action) else None

    def offer(self, backend: Backend, csrf_token: str, message: str, status: int = 200) -> Response:
        """It takes a press, since whoever has signed in may not be the one who typed it."""
        form = FormData([*self.fields])
        values = {"action": self.action, "fields": self.fields, "back": markup.FormState.of(form).page or "/"}
        usual = {"business": backend.business(), "csrf_token": csrf_token, "message": message}
        return html("kept.html", status, typed=markup.typed_in(form), **usual, **values)


def page_is_gone(request: Request, message: str, posted: FormData) -> Response:
    backend: Backend = request.app.state.backend
    values = {"typed": markup.typed_in(posted), "action": "", "back": "/" if current_user(request, backend) else ""}
    return html("kept.html", 409, business=backend.business(), message=message, **values)
