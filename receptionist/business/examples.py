"""The templates for each kind of business. What they say of prices, people and policies is only ever a suggestion."""

import re
from functools import cache
from importlib.resources import files

from receptionist.business.document import Business
from receptionist.business.loading import parse_business

KINDS = ("salon", "clinic", "repair", "studio", "groomer", "plumber")
WHOLE_TEAM = "our team"  # the one staff member of a business that has named nobody
PLAIN_ADVICE = "I'm treating this as urgent."

_TEAM = f"""\
[[staff]]                # with no `services` or `hours`: every service, whenever you are open
id = "team"
name = "{WHOLE_TEAM}"        # one appointment at a time; put your own people in its place, like those below

"""


def template_text(kind: str) -> str:
    return (files("receptionist") / "templates" / f"{kind}.toml").read_text(encoding="utf-8")


@cache
def template(kind: str) -> Business:
    return parse_business(template_text(kind))


def with_examples_as_notes(text: str) -> str:
    """A template in which the prices, people, advice and answers wait behind a # until the owner takes it away."""
    text = re.sub(r"(?m)^price = ", "# price = ", text)
    text = re.sub(r'(at = "[^"]+", staff = )"\w+"', r'\1"team"', text)
    text = re.sub(r"(?m)^advice = .*", lambda line: f'advice = "{PLAIN_ADVICE}"\n# {line[0]}', text)
    text = re.sub(
        r"(?m)^\[\[(?:staff|faq)\]\].*\n(?:.+\n?)*", lambda block: re.sub(r"(?m)^(?=.)", "# ", block[0]), text
    )
    return text.replace("# [[staff]]", f"{_TEAM}# [[staff]]", 1)


def examples_in(business: Business) -> dict[str, str]:
    """What callers are told that is word for word a template's, by its settings form.

    An earlier `init` put a whole template in force. Nothing is withheld, since an example may also be the truth.
    """
    found: dict[str, str] = {}
    for example in map(template, KINDS):
        prices = {(each.name, each.price) for each in example.services if each.price}
        answers = [each.answer for each in business.faq if each.answer in {one.answer for one in example.faq}]
        advice = [each.advice for each in business.urgent if each.advice in {one.advice for one in example.urgent}]
        same_prices = [f"{each.name}, {each.price}" for each in business.services if (each.name, each.price) in prices]
        names = [member.name for member in example.staff]
        same = {
            "details": [business.name] * (business.name == example.name),
            "hours": ["your opening hours"]
            * (business.hours == example.hours and example.services[0].id in business.rules.services),
            "services": same_prices * (len(same_prices) > 1),
            "staff": names * (set(names) <= {member.name for member in business.staff}),
            "faq": answers,
            "urgent": advice,
        }
        found |= {section: " · ".join(words) for section, words in same.items() if words}
    return found
