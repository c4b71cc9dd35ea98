"""The manual's links and paths lead somewhere, and it keeps step with the settings, the routes and the layers."""

import re
import tomllib
from pathlib import Path

import pytest

from benchmarks.__main__ import COMMANDS
from docs.make_references import references, setting_name
from receptionist.business import Business
from receptionist.language.meaning import Asked
from receptionist.settings import Settings

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
FIGURES = ROOT / "docs/figures.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *DOCS]
SOURCES = ("receptionist", "calendar_core", "benchmarks", "infra", "tests", "training")


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"(?s)```.*?```", "", read(page))


def exists(target, anchor=""):
    if not (target.exists() and anchor):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.+)", prose(target))
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for address in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, anchor = address.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def source(path):
    """The recipe for a language names the files of its folder."""
    folders = (ROOT, ROOT / "receptionist", ROOT / "receptionist/language/es")
    return next((folder / path for folder in folders if (folder / path).exists()), None)


def test_every_relative_link_and_anchor_resolves():
    assert [
        (page, *link)
        for page in (*PAGES, *ROOT.glob("receptionist/**/*.md"))
        for link in links(page)
        if not exists(*link)
    ] == []


def test_the_readme_leads_to_every_page_and_some_page_shows_every_picture():
    assert set(DOCS) - {target for target, _ in links(README)} == set()
    assert set(ROOT.glob("docs/**/*.png")) - {target for page in PAGES for target, _ in links(page)} == set()


def test_every_page_that_the_code_names_exists():
    kinds = {".py", ".toml", ".html", ".js", ".yaml", ".conf", ".service", ".example", ".xml", ""}
    files = [
        each for folder in SOURCES for each in (ROOT / folder).rglob("*") if each.suffix in kinds and each.is_file()
    ]
    named = {
        (file, path, anchor)
        for file in (*files, ROOT / "Dockerfile", ROOT / "Makefile", ROOT / "pyproject.toml")
        for path, anchor in re.findall(
            r"(?<![\w/])(docs/[\w/-]+\.md)(?:#([\w-]+))?", file.read_text("utf-8", "replace")
        )
    }
    assert named
    assert [each for each in named if not exists(ROOT / each[1], each[2])] == []


def test_every_source_path_exists():
    text = "\n".join(map(read, PAGES))
    paths = {
        *re.findall(r"`((?:\w+/)+|(?:\w+/)*\w+\.(?:py|onnx|npz)|(?:\w+/)+\w+\.(?:toml|html|js|txt))`", text),
        *re.findall(rf"(?<![\w/])(?:{'|'.join(SOURCES)}|docs)/[\w/-]*\w(?:\.\w+)?", text),
        *(f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text)),
    }
    assert len(paths) > 100
    assert sorted(path for path in paths if source(path) is None) == []


def test_what_is_said_to_be_in_a_file_is_defined_there():
    named = re.findall(r"`(\w+)`\s+in\s+`([\w/]+\.py)`", "\n".join(map(read, PAGES)))
    assert named
    defined = r"(?m)(?:def|class) {0}\b|^{0}\b"
    assert [(name, path) for name, path in named if not re.search(defined.format(name), read(source(path)))] == []


@pytest.mark.parametrize("name", ["settings.md", "business-file.md", "api-routes.md"])
def test_the_references_are_current(name):
    path = ROOT / "docs/operator" / name
    assert read(path) == references()[path], "run: python docs/make_references.py"


def test_the_business_in_the_reference_loads():
    example = re.search(r"(?s)```toml\n(.*?)```", read("docs/operator/business-file.md"))[1]
    assert Business.model_validate(tomllib.loads(example)).staff_for("haircut")


def test_no_page_names_a_setting_that_does_not_exist():
    everything = "".join(map(read, (*PAGES, "receptionist/templates/env")))
    named = set(re.findall(r"\b(?:RECEPTIONIST|TWILIO|SMTP|NOTIFICATION)_[A-Z_]+", everything))
    assert named - set(map(setting_name, Settings.model_fields)) == set()


def test_the_api_page_has_every_open_question():
    page = read("docs/operator/api.md")
    assert set(Asked) - set(re.findall(r"`(\w+)`", page.partition("## `asked`")[2])) == set()


def test_the_architecture_lists_the_layers_that_are_enforced():
    layers = tomllib.loads(read("pyproject.toml"))["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = re.findall(r"(?m)^\| (`\w+(?:/|\.py)`[^|]*)\|", read("docs/developer/architecture.md"))
    assert [sorted(re.findall(r"`(\w+)", row)) for row in rows] == [sorted(re.findall(r"\w+", row)) for row in layers]


def test_one_run_of_the_benchmarks_takes_every_command_of_the_figures():
    on_the_page = set(re.findall(r"`((?:python -m benchmarks\.|receptionist (?:eval|simulate))[^`]+)`", read(FIGURES)))
    assert on_the_page == {command.partition(" --kind")[0] for command in COMMANDS.values()}
