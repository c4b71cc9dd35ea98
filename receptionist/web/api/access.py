"""The API's credential."""

import secrets
from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from receptionist.tools.context import Actor
from receptionist.web.api.errors import ApiError
from receptionist.web.backend import BackendDep

API_ACTOR = Actor("staff", "api")


async def require_token(
    backend: BackendDep, given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
) -> None:
    expected = backend.settings.api_token
    if expected is None:
        raise ApiError(401, "unauthorized", "The API is off until RECEPTIONIST_API_TOKEN is set.")
    if given is None or not secrets.compare_digest(given.credentials.encode(), expected.encode()):
        raise ApiError(401, "unauthorized", "Send the header 'Authorization: Bearer <RECEPTIONIST_API_TOKEN>'.")
