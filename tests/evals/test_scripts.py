import pytest

from receptionist.evals.scripts import ScriptError, load_scripts, run_script, run_scripts

SCRIPTS = load_scripts()
RIGHT = """
[call]
known_as = "Jane Doe"
steps = [{ say = "A haircut with Maria on Friday at two", asked = "confirm", has = "Friday", lacks = "Monday" }, "Yes"]
bookings = ["haircut | maria | 2027-01-15 14:00 | Jane Doe"]
texts = "booked, +12025550134"
"""


def run(folder, text):
    (folder / "mine.toml").write_text(text)
    return run_scripts(folder)[0]


@pytest.mark.parametrize("name", SCRIPTS)
def test_conversation(name):
    result = run_script(name, SCRIPTS[name])
    assert result.passed, "\n".join([*result.transcript, *result.problems])


def test_a_right_ending_passes_and_leaves_the_owners_database_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    assert run(tmp_path, RIGHT).passed
    assert not (tmp_path / "real.db").exists()


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("haircut |", "color |", "missing booking"),
        ("| maria", "| james", "missing booking"),
        ("14:00", "14:15", "missing booking"),
        ("| Jane Doe", "| Joan Doe", "missing booking"),
        ("| Jane Doe", "| Jane Doe | requested", "missing booking"),
        ("bookings =", "cancelled =", "missing booking"),
        ("bookings =", "# ", "unexpected booking"),
        (', "Yes"', "", "missing booking"),
        ("0134", "0135", "missing text"),
        ("texts =", "# ", "unexpected text"),
        ("texts =", 'inbox = "message"\ntexts =', "missing inbox item"),
        ('"Yes"', '{ hang_up = "" }', "unexpected inbox item"),
        ("texts =", 'answers = { Vehicle = "Honda" }\ntexts =', "missing answer"),
        ('"Yes"', '{ say = "Yes", to = "+12025550100" }', "put through to nobody"),
        ('"confirm"', '"name"', "asked confirm"),
        ('has = "Friday"', 'has = "Fri"', "lacks"),
        ('"Monday"', '"Maria"', "the reply has"),
        ('"Yes"', '{ choose = "massage" }', "no key was offered"),
    ],
)
def test_any_difference_fails(tmp_path, right, wrong, problem):
    result = run(tmp_path, RIGHT.replace(right, wrong))
    assert not result.passed
    assert problem in "\n".join(result.problems)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("asked =", "askd =", r"mine.toml, \[call\] steps 1 askd"),
        ('"Yes"', '{ say = "Yes", press = "1" }', "exactly one"),
        (" | Jane Doe", "", "bookings 1: write"),
        ("[call]", "[call", "line 2"),
        ("[call]", '[call]\ntemplate = "zoo"', 'no template "zoo"'),
        ('"Yes"', '"{reference}"', "needs an existing booking"),
    ],
)
def test_a_badly_written_script_says_where(tmp_path, right, wrong, message):
    with pytest.raises(ScriptError, match=message):
        run(tmp_path, RIGHT.replace(right, wrong))
