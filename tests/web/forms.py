"""Filling in a page's form as a browser would, hidden fields and all."""

import re
from dataclasses import dataclass

import lxml.html


@dataclass
class Form:
    client: object
    action: str
    pairs: list
    buttons: dict  # by their words: the address, name and value that each adds

    @property
    def fields(self):
        return dict(self.pairs)

    def address(self, press=None):
        return (press and self.buttons[press][0]) or self.action

    def send(self, press=None, files=None, follow_redirects=True, **typed):
        """`press` is a button's words. A list gives a field several values, and None unticks it."""
        _, name, value = self.buttons[press] if press else (None, None, None)
        data = {}
        for key, each in self.pairs:
            data.setdefault(key, []).append(each)
        data |= typed | ({name: value} if name else {})
        data = {key: each for key, each in data.items() if each is not None}
        return self.client.post(self.address(press), data=data, files=files, follow_redirects=follow_redirects)


def form_on(client, page, action=None, button=None):
    """`page` is an address or a response. `action` is a pattern for where the form posts: by default, that address."""
    answer = client.get(page) if isinstance(page, str) else page
    wanted = action or (".*" if button else re.escape(answer.url.path))
    document = lxml.html.document_fromstring(answer.text)
    for form in document.forms:
        buttons = {
            " ".join(each.text_content().split()): (each.get("formaction"), each.get("name"), each.get("value", ""))
            for each in form.iter("button")
        }
        address = form.get("action") or str(answer.url)
        is_wanted = re.fullmatch(wanted, address.partition("?")[0].partition("#")[0])
        if form.method == "POST" and is_wanted and (button is None or button in buttons):
            blank = form.xpath(".//input[@type='radio'][@checked][@value='']/@name")  # lxml would send "on"
            pairs = [(name, "" if name in blank else value or "") for name, value in form.form_values()]
            return Form(client, address, pairs, buttons)
    raise AssertionError(f"{answer.url} ({answer.status_code}) has no form for {button or wanted}")
