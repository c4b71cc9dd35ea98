"""The deployment files agree with the code and with each other. No container is built."""

import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import uvicorn
import yaml
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from receptionist.cli import _FUNCTIONS as COMMANDS
from receptionist.cli.serve import CLOSING_SECONDS
from receptionist.settings import Settings
from receptionist.web import health

ROOT = Path(__file__).parents[1]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


DOCKERFILE, UNIT = read("Dockerfile"), read("infra/receptionist.service")
COMPOSE = yaml.safe_load(read("infra/compose.yaml"))["services"]
[RENDER] = yaml.safe_load(read("infra/render.yaml"))["services"]
RENDER_VARIABLES = {variable["key"]: variable.get("value") for variable in RENDER["envVars"]}
EXAMPLE_VARIABLES = set(re.findall(r"^(\w+)=", read("infra/compose.env.example"), re.MULTILINE))


def value(pattern, text):
    return re.search(pattern, text, re.MULTILINE)[1]


def test_no_platform_kills_a_server_that_is_still_draining():
    service = COMPOSE["receptionist"]
    drain = int(service["environment"]["RECEPTIONIST_DRAIN_SECONDS"])
    assert int(service["stop_grace_period"].removesuffix("s")) > drain + CLOSING_SECONDS
    assert int(value(r"^TimeoutStopSec=(\d+)", UNIT)) > Settings().drain_seconds + CLOSING_SECONDS
    assert int(RENDER_VARIABLES["RECEPTIONIST_DRAIN_SECONDS"]) < RENDER.get("maxShutdownDelaySeconds", 30)
    assert {"caddy", "postgres"} <= service["depends_on"].keys()


def test_every_variable_is_one_that_something_reads():
    ours = {field.validation_alias or f"RECEPTIONIST_{name.upper()}" for name, field in Settings.model_fields.items()}
    interpolated = set(re.findall(r"\$\{(\w+)", read("infra/compose.yaml")))
    given = {*COMPOSE["receptionist"]["environment"], *RENDER_VARIABLES, *EXAMPLE_VARIABLES}
    assert given - ours == interpolated | {"PORT", "FORWARDED_ALLOW_IPS"}
    assert set(re.findall(r"\{\$(\w+)", read("infra/Caddyfile"))) == COMPOSE["caddy"]["environment"].keys()


def test_ports_volumes_and_health_checks_agree():
    port, data = value(r"^ENV PORT=(\d+)", DOCKERFILE), value(r"^WORKDIR (\S+)", DOCKERFILE)
    assert COMPOSE["caddy"]["environment"]["UPSTREAM"] == f"receptionist:{port}"
    assert value(r"UPSTREAM:127.0.0.1:(\d+)", read("infra/Caddyfile")) == value(r"--port (\d+)", UNIT)
    assert COMPOSE["receptionist"]["volumes"] == [f"data:{data}"] and RENDER["disk"]["mountPath"] == data
    assert [name for name, service in COMPOSE.items() if "ports" in service] == ["caddy"]
    assert RENDER["healthCheckPath"] in {route.path for route in health.router.routes}
    assert RENDER["healthCheckPath"] in DOCKERFILE


def test_the_image_is_not_root_and_gets_only_what_it_needs():
    assert re.findall(r"^USER (\S+)", DOCKERFILE, re.MULTILINE) == ["1000:1000"]
    project, lines = tomllib.loads(read("pyproject.toml")), read(".dockerignore").splitlines()
    needed = {"pyproject.toml", "constraints.txt", project["project"]["readme"]}
    needed |= {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]}
    needed.add(RENDER["dockerCommand"].removeprefix("sh /src/"))
    assert "*" in lines and {line[1:] for line in lines if line.startswith("!")} == needed
    assert all((ROOT / name).exists() for name in needed)
    assert value(r"^ARG EXTRAS=(\w+)", DOCKERFILE) in project["project"]["optional-dependencies"]


def test_the_commands_that_they_run_exist():
    scripts = DOCKERFILE + UNIT + read("infra/render-start.sh")
    run = set(re.findall(r"(?:exec |&& |/hub |bin/|^ +)receptionist (\w+)", scripts, re.MULTILINE))
    assert run == {"init", "models", "serve"} and run <= COMMANDS.keys()


def test_the_fallback_dials_a_number_and_needs_no_server():
    response = ElementTree.fromstring(read("infra/fallback.xml"))  # noqa: S314 - our own file
    assert [element.tag for element in response.iter()] == ["Response", "Say", "Dial"]
    assert "action" not in response[1].attrib and re.fullmatch(r"\+\d{11}", response[1].text)
    assert response[1].get("callerId") == "{{To}}"  # a withheld caller's own cannot be passed on


def test_a_proxy_lets_go_of_an_idle_connection_before_the_server_does():
    ours = uvicorn.Config(None).timeout_keep_alive
    assert int(value(r"keepalive (\d+)s", read("infra/Caddyfile"))) < ours
    assert int(value(r"keepalive_timeout (\d+)s", read("infra/nginx.conf"))) < ours


def test_on_render_a_visitor_is_told_from_the_proxies_in_front():
    proxies = ProxyHeadersMiddleware(None, RENDER_VARIABLES["FORWARDED_ALLOW_IPS"]).trusted_hosts
    assert "10.21.157.68" in proxies and "127.0.0.1" in proxies
    chain = (
        "198.51.100.1, 203.0.113.9, 104.22.17.40, 10.21.0.5"  # made up by the visitor, the visitor, Cloudflare, Render
    )
    assert proxies.get_trusted_client_address(chain)[0] == "203.0.113.9"
