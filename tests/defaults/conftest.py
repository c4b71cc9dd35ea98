"""What must be right and safe in an installation that has changed nothing, tried through the real server."""

import pytest

from tests.support.served_desk import ServedDesk


@pytest.fixture
def serve(sqlite_url):
    """serve(business, url=..., **settings)"""
    made = []

    def serve(business=None, url=sqlite_url, **settings):
        made.append(ServedDesk(url, business, **settings))
        return made[-1]

    yield serve
    for desk in made:
        desk.close()


@pytest.fixture
def desk(serve):
    return serve()
