from tests.going_live.conftest import site  # noqa: F401
from tests.web.conftest import browser, browser_flags  # noqa: F401
