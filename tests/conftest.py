import os
import shutil
import subprocess
import uuid

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from sqlalchemy import create_engine, make_url

from receptionist.app import create_app
from receptionist.clock import system_clock
from receptionist.store.database import Database
from receptionist.store.schema import migrate
from tests.support.desk import TOKEN, Desk
from tests.support.needs import missing

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

_OWN_SETTINGS = ("RECEPTIONIST_", "TWILIO_", "DATABASE_URL", "NOTIFICATION_", "SMTP_", "OTEL_", "OPENAI_", "ANTHROPIC_")
_OWN_SETTINGS += ("GROQ_", "GEMINI_", "OPENROUTER_", "CLAUDE_")


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_the_developer(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith(_OWN_SETTINGS)]:
            patch.delenv(name)
        empty = tmp_path_factory.mktemp("empty")
        patch.setenv("RECEPTIONIST_CLAUDE_COMMAND", str(empty / "claude"))  # never an installed one
        if os.path.exists(".env"):
            patch.chdir(empty)
        yield


@pytest.fixture(scope="session")
def _migrated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "empty.db"
    database = Database(f"sqlite:///{path}", system_clock)
    migrate(database)
    database.close()
    return path


@pytest.fixture
def sqlite_url(tmp_path, _migrated_file):
    return f"sqlite:///{shutil.copy(_migrated_file, tmp_path / 'test.db')}"


@pytest.fixture
def postgres_url():
    """An empty database on the server that TEST_POSTGRES_URL names."""
    if "TEST_POSTGRES_URL" not in os.environ:
        missing("TEST_POSTGRES_URL does not name a PostgreSQL server")
    server = make_url(os.environ["TEST_POSTGRES_URL"])
    engine = create_engine(
        server.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", pool_pre_ping=True
    )
    name = f"test_{uuid.uuid4().hex}"
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    yield server.set(database=name).render_as_string(hide_password=False)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def make_desk(sqlite_url):
    """make_desk(business, url=..., **settings)"""
    made = []

    def make(business=None, url=sqlite_url, **settings):
        made.append(Desk(url, business, **settings))
        return made[-1]

    yield make
    for desk in made:
        desk.database.close()


@pytest.fixture
def desk(make_desk):
    return make_desk()


@pytest.fixture
def each_desk(database_url, make_desk):
    """Runs the test on both databases."""
    return make_desk(url=database_url)


@pytest.fixture
def call(desk):
    return desk.call()


@pytest.fixture
def api(desk):
    return TestClient(create_app(desk.settings, core=desk.core), headers={"Authorization": f"Bearer {TOKEN}"})


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        missing("openssl is not installed")
    path = tmp_path_factory.mktemp("tls") / "site.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=site"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names, "-keyout", path.with_suffix(".key"), "-out", path], check=True)
    return path
