"""How to reach and fill in each form that writes, for `test_every_form.py`. Every module here is read.

    @case("/waitlist/{entry_id}/remove")
    def _(desk, browser):
        ...  # make what the form needs
        return Filled(form_on(browser, "/waitlist", button="Remove"))

`browser` is signed in as an owner. The walk sends the form, sends it again, and then sends it as a colleague who had
opened it earlier would.
"""

from dataclasses import dataclass, field

from tests.web.forms import Form

CASES = []


@dataclass
class Filled:
    form: Form
    typed: dict = field(default_factory=dict)  # as `Form.send` takes it, with `press` and `files`
    late: dict = field(default_factory=dict)  # what the colleague types differently; the refusal must still hold it
    # A form that changes or removes anything needs `shows(...)`, or else one of these, with the reason.
    own_check: str = ""  # it refuses a stale form in a way of its own, and changes nothing
    never_stale: str = ""  # nothing that it shows can make it wrong to send
    writes_nothing: str = ""


def case(route, business=None, **settings):
    """`route` is the path as the router has it. A route may have several cases."""

    def register(fill_in):
        CASES.append((route, business, settings, fill_in))
        return fill_in

    return register
