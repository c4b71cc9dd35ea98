"""The hidden fields that every posting form is given, and putting what was typed back into a fresh page."""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import lxml.html
from lxml.html import builder
from markupsafe import Markup
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

OWN_FIELDS = ("csrf_token", "request_key", "form_state", "revision")

# Templates escape what people typed, so a form's tag can only be one of ours.
_POSTING_FORM = re.compile(r'(<form\b[^>]*\bmethod="post"[^>]*>)(.*?</form>)', re.DOTALL)
_ACTION = re.compile(r'\saction="([^"]*)"')
_PASSWORD_BOX = re.compile(r'<input\b(?=[^>]*\stype="password")[^>]*\sname="([^"]*)"')
_NOT_TYPED = ("hidden", "password", "file", "submit", "button")
_CODE = re.compile(r"\S{200,}|[0-9a-f]{16,}")


class FormState(BaseModel):
    page: str = ""  # the address that shows the form
    action: str = ""
    secret: list[str] = []  # the names of its password boxes, which are never put into a page
    fields: dict[str, str] = {}  # a digest of each value as it was first shown, which tells typing from the rest

    @classmethod
    def of(cls, form: FormData) -> "FormState":
        try:
            state = cls.model_validate_json(str(form.get("form_state", "")))
        except ValidationError:
            return cls()
        return state if is_local_address(state.page) else cls(secret=state.secret)


class Origin(BaseModel):
    """Where the page that is now being drawn comes from."""

    page: str
    posted: FormState | None = None


origin: ContextVar[Origin] = ContextVar("origin")


def is_local_address(address: str) -> bool:
    return bool(re.fullmatch(r"/(?![/\\])[!-~]*", address))


def hidden(name: str, value: object) -> Markup:
    return Markup('<input type="hidden" name="{}" value="{}">').format(name, value)


def stamped(page: str, csrf_token: str | None, is_refusal: bool) -> str:
    """A field that a form has already is left as it is."""
    here = origin.get(Origin(page=""))

    def stamp(found: re.Match[str]) -> str:
        tag, rest = found.groups()
        action = _ACTION.search(tag)
        state = FormState(page=here.page, action=Markup(action[1]).unescape() if action else "")  # noqa: S704
        state.secret = _PASSWORD_BOX.findall(rest)
        if is_refusal and here.posted and here.posted.action == state.action:
            tag = tag.removesuffix(">") + " data-typed>"
            state.fields = here.posted.fields  # it is drawn with the typing, which must go on counting as typing
        elif 'name="revision"' in rest:
            form = lxml.html.fragment_fromstring(found[0], create_parent=True)
            state.fields = {key: _digest(_value(control)) for key, control in _controls(form)}
        fields = {
            "csrf_token": csrf_token,
            "request_key": secrets.token_hex(16),
            "form_state": state.model_dump_json(exclude_defaults=True),
        }
        added = (hidden(name, value) for name, value in fields.items() if value and f'name="{name}"' not in rest)
        return tag + "".join(added) + rest

    return _POSTING_FORM.sub(stamp, page)


def without_secrets(posted: FormData) -> list[tuple[str, str]]:
    secret = ("csrf_token", "model_key", *FormState.of(posted).secret)  # Try it's script adds the model's key
    return [(name, value) for name, value in posted.multi_items() if isinstance(value, str) and name not in secret]


def typed_in(posted: FormData) -> list[tuple[str, str]]:
    """Names and words that are worth showing to somebody whose form cannot be shown."""
    return [
        (name.replace("_", " ").capitalize(), _showable(value))
        for name, value in without_secrets(posted)
        if name not in OWN_FIELDS and value.strip() and not _CODE.fullmatch(value)
    ]


def refilled(page: str, posted: FormData, message: str) -> str:
    """The page as it is now. Only what was typed over goes back in, so a colleague's other changes show and stay."""
    state, document = FormState.of(posted), lxml.html.document_fromstring(page)
    alert = builder.DIV(builder.P(message), {"class": "alert bad stack tight", "role": "alert", "id": "refusal"})
    twins = [form for form in document.forms if form.get("action", "") == state.action and form.method == "POST"]
    form = max(twins, key=lambda each: _likeness(each, posted), default=None)
    if (translated := document.find(".//meta[@name='when-stale']")) is not None:  # a page that is not in English
        alert[0].text = translated.get("content")
        if form is not None:
            _refill(form, posted, state)
        document.find(".//main").insert(0, alert)
    elif form is not None and any(_controls(form)):
        theirs, has_typing = _refill(form, posted, state)
        alert.extend(_facts("It now has:", theirs))
        alert.append(builder.P(f"{'What you typed is kept below. ' * has_typing}Check it, then send it again."))
        form.set("data-typed", "")
        form.insert(0, alert)
        for details in form.iterancestors("details"):
            details.set("open", "")
    else:
        if form is None and state.fields:
            alert.extend(_facts("The form is no longer here. It had:", typed_in(posted)))
        document.find(".//main").insert(0, alert)
    return str(lxml.html.tostring(document, doctype="<!doctype html>", encoding="unicode"))


def _refill(form: Any, posted: FormData, state: FormState) -> tuple[list[tuple[str, str]], bool]:
    """Returns what others have changed, and whether anything had been typed."""
    theirs, has_typing = [], False
    for key, control in list(_controls(form)):
        shown, sent, now = state.fields.get(key), _sent(key, control, posted), _value(control)
        has_changed = shown not in (None, _digest(now))
        if has_changed and (now or _kind(control) != "radio"):
            theirs.append((_label(control), _in_words(control)))
        is_new = shown is None and bool(state.fields)
        if sent is not None and not is_new and shown != _digest(sent):
            if has_changed and control.name == "notes":  # a hasty second press must not wipe a colleague's warning
                sent = "\n".join([now, *(line for line in sent.splitlines() if line not in now.splitlines())]).strip()
            _set(control, _showable(sent))
            has_typing = True
    return theirs, has_typing


def _controls(form: Any) -> Iterator[tuple[str, Any]]:
    """A box to tick goes by its name and value, and any other control by its name and its place among namesakes."""
    seen: Counter[str] = Counter()
    for control in form.iter("input", "select", "textarea"):
        if (name := control.get("name")) and _kind(control) not in _NOT_TYPED and control.get("disabled") is None:
            yield f"{name} {control.get('value', 'on') if _is_tick(control) else seen[name]}", control
            seen[name] += 1


def _kind(control: Any) -> str:
    return str(control.get("type", control.tag))


def _is_tick(control: Any) -> bool:
    return _kind(control) in ("checkbox", "radio")


def _value(control: Any) -> str:
    if _is_tick(control):
        return "on" if control.checked else ""
    if control.tag == "select":
        return ",".join(sorted(control.value)) if control.multiple else str(control.value or "")
    return str(control.value or "")


def _sent(key: str, control: Any, posted: FormData) -> str | None:
    values, which = [str(each) for each in posted.getlist(control.name)], key.removeprefix(f"{control.name} ")
    if _is_tick(control):
        return "on" if which in values else ""
    if control.get("multiple") is not None:
        return ",".join(sorted(values))
    return values[int(which)] if int(which) < len(values) else None


def _set(control: Any, value: str) -> None:
    if _is_tick(control):
        control.checked = bool(value)
    elif control.tag != "select":
        control.value = value
    elif control.multiple:
        control.value = [each for each in value.split(",") if each in control.value_options]
    elif value in control.value_options:
        control.value = value


def _label(control: Any) -> str:
    label = next(control.iterancestors("label"), control.label)
    words = "" if label is None else label.text_content() if _is_tick(control) else label.text or ""
    return " ".join(words.split()) or str(control.get("aria-label") or control.name.replace("_", " ").capitalize())


def _in_words(control: Any) -> str:
    if _is_tick(control):
        return "ticked" if control.checked else "not ticked"
    chosen = [option.text_content() for option in control.iter("option") if option.get("selected") is not None]
    return ", ".join(chosen) or _value(control) or "nothing"


def _likeness(form: Any, posted: FormData) -> int:
    """Tells apart forms that post to one address."""
    controls = list(form.iter("input", "select", "textarea"))
    same_names = sum(1 if each.name in posted else -1 for each in controls if not _is_tick(each))
    return same_names + sum(each.value in posted.getlist(each.name) for each in controls if _kind(each) == "hidden")


def _facts(heading: str, facts: list[tuple[str, str]]) -> list[Any]:
    rows = [each for name, words in facts for each in (builder.DT(name), builder.DD(words, {"class": "words"}))]
    return [builder.P(heading), builder.DL(*rows, {"class": "facts"})] if facts else []


def _showable(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)


def _digest(value: str) -> str:
    return hashlib.sha256(value.replace("\r\n", "\n").strip().encode(errors="replace")).hexdigest()[:8]
