import pytest

from receptionist.language.en.danger import find_phrase
from tests.language.test_understand import table


@pytest.mark.parametrize(
    ("text", "index"),
    table({
        0: "My pipe has burst | The pipes under the sink are bursting | No, a pipe burst"
        "| I don't know if a pipe burst",
        1: "I broke a tooth | Two of my teeth are broken | My tooth, it's broken | No burst pipe, but I broke a tooth",
        2: "We have no heat | The heating isn't working",
        3: "I can't stop the bleeding | It bleeds a lot",
        None: "The pipe hasn't burst | It's not a burst pipe | I don't have a broken tooth | No, the heat is fine"
        "| My car broke. I need a tooth cleaned | There's no bleeding | A new pipe",
    }),
)  # fmt: skip
def test_a_phrase_is_found_in_any_order_and_form_unless_denied(text, index):
    assert find_phrase(text, ["burst pipe", "broken tooth", "no heat", "bleeding", ""]) == index
