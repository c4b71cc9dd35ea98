"""What the owner has answered so far, and the business that it would make."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from receptionist.business import BusinessError, validate_business
from receptionist.business.document import NOT_SET_UP
from receptionist.business.examples import KINDS, WHOLE_TEAM, template
from receptionist.business.loading import Problem
from receptionist.business.values import name_key, new_identifier
from receptionist.drafting import Draft
from receptionist.tools.business import refuse_new_namesakes
from receptionist.web.pages.settings_fields import Table

STEPS = {
    "start": "Your business",
    "details": "Details and hours",
    "services": "Services",
    "staff": "Staff",
    "classes": "Classes",
    "sizes": "Sizes and add-ons",
    "house_calls": "House calls",
    "answers": "Answers",
    "alerts": "Alerts",
    "approve": "Approve",
    "try": "Trial call",
    "phone": "Phone number",
    "checks": "Checks",
}
DRAFT_STEPS = tuple(STEPS)[: list(STEPS).index("try")]  # those before the business is in force
# Steps that only one kind of business is asked, and the keys of a service that each sets.
STEPS_BY_KIND = {
    "sizes": ("groomer", ("variants", "ask_variant", "add_ons", "recall_weeks")),
    "house_calls": (
        "plumber",
        ("at_customer", "travel_minutes", "arrival_window_minutes", "lead_only", "fallback", "recall_months"),
    ),
}


class Entry(BaseModel):
    """A service, an answer or a piece of advice, as the business file would have it."""

    values: Table
    use: bool = True
    is_example: bool = False  # from a template, and not from the owner


class Progress(BaseModel):
    kind: str = ""
    done: list[str] = []
    details: Table = {}  # the keys of the business that are not lists of tables
    staff: list[str] = []
    lists: dict[str, list[Entry]] = {"services": [], "faq": [], "urgent": []}

    def next_step(self) -> str:
        return next((step for step in DRAFT_STEPS if step in self.steps() and step not in self.done), "approve")

    def steps(self) -> dict[str, str]:
        has_classes = self.kind == "studio" or any("seats" in each.values for each in self.lists["services"])
        skipped = {"classes"} if not has_classes else set()
        for step, (kind, keys) in STEPS_BY_KIND.items():
            if self.kind != kind and not any(key in each.values for each in self.lists["services"] for key in keys):
                skipped.add(step)
        return {key: title for key, title in STEPS.items() if key not in skipped}

    def begin_from(self, draft: Draft, kind: str, zone: str) -> None:
        """What the draft has takes the place of earlier answers. Examples are added, and none of them is ticked."""
        found = draft.model_dump(include={"name", "address", "phone", "hours"}, exclude_defaults=True)
        guessed = {"timezone": zone, "country": country_of(zone)} if zone else {}
        self.kind, self.details, self.staff = kind, guessed | self.details | found, draft.staff or self.staff
        self.details.pop("privacy", None)
        for key, entries in (("services", draft.services), ("faq", draft.answers), ("urgent", ())):
            drafted = [Entry(values=each.model_dump(exclude_none=True)) for each in entries]
            self.lists[key] = drafted or [each for each in self.lists[key] if each.use or not each.is_example]
        if kind in KINDS:
            example = template(kind).as_document()
            self.details |= {key: example[key] for key in ("privacy",) if key in example}
            shown = [key for theirs, keys in STEPS_BY_KIND.values() if theirs == kind for key in (*keys, "description")]
            services = [] if self.lists["services"] else example["services"]
            self._suggest("services", services, "name", "aliases", "minutes", "price", *shown)
            self._suggest("faq", example.get("faq", []), "question", "answer")
            self._suggest("urgent", example.get("urgent", []), "phrases", "advice")
        if draft != Draft():
            self.done = []

    def _suggest(self, key: str, examples: list[Table], *keys: str) -> None:
        known = {name_key(str(each.values.get(keys[0]))) for each in self.lists[key]}
        self.lists[key] += [
            Entry(values={key: each[key] for key in keys if key in each}, use=False, is_example=True)
            for each in examples
            if name_key(str(each[keys[0]])) not in known
        ]

    def document(self) -> Table:
        chosen = {key: [dict(each.values) for each in entries if each.use] for key, entries in self.lists.items()}
        chosen["staff"] = [{"name": name} for name in self.staff or [WHOLE_TEAM]]
        for key in ("services", "staff"):
            taken: set[str] = set()
            for each in chosen[key]:
                each["id"] = new_identifier(each.get("name", ""), taken)
                taken.add(each["id"])
        offered = {each["id"] for each in chosen["services"]}
        for each in filter(lambda each: "add_ons" in each, chosen["services"]):
            each["add_ons"] = [add_on for add_on in each["add_ons"] if add_on in offered]
        return {"hours": {}} | self.details | chosen

    def problems(self, keys: Sequence[str] = ()) -> tuple[Problem, ...]:
        """Of all of it, or of these keys alone, with the stand-in's values for the rest."""
        document = self.document()
        if keys:
            for service in document["services"] if "hours" not in keys else ():  # a timetable has a step of its own
                service.pop("seats", None)
                service.pop("sessions", None)
            rest = {key: value for key, value in NOT_SET_UP.as_document().items() if key not in keys}
            document = rest | {key: document[key] for key in (*keys, "country") if key in document}
        try:
            refuse_new_namesakes(NOT_SET_UP, validate_business(document))
        except BusinessError as error:
            return error.problems
        return ()


def country_of(zone: str) -> str:
    return _countries().get(zone, "US")


@cache
def _countries() -> dict[str, str]:
    rows = (line.split("\t") for line in (files("tzdata") / "zoneinfo" / "zone.tab").read_text("utf-8").splitlines())
    return {row[2]: row[0] for row in rows if not row[0].startswith("#")} | {"Asia/Calcutta": "IN"}  # as Chrome says
