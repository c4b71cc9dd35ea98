"""What was found. Whatever the source does not say stays empty."""

from pydantic import BaseModel

from receptionist.business.values import name_key

MOST_SERVICES, MOST_ANSWERS = 200, 40


class DraftError(Exception):
    """The source cannot be read; the message gives the owner the cure."""


class DraftService(BaseModel):
    name: str
    price: str | None = None
    minutes: int | None = None
    description: str | None = None


class DraftAnswer(BaseModel):
    question: str
    answer: str


class Draft(BaseModel):
    name: str | None = None
    address: str | None = None
    phone: str | None = None
    hours: dict[str, str] = {}
    services: list[DraftService] = []
    staff: list[str] = []
    answers: list[DraftAnswer] = []

    def filled_from(self, weaker: "Draft") -> "Draft":
        """The weaker reading adds what this one lacks, and overrules nothing."""
        services = {name_key(each.name): each for each in self.services}
        for other in weaker.services:
            known = services.get(name_key(other.name))
            services[name_key(other.name)] = other.model_copy(
                update=known.model_dump(exclude_none=True) if known else {}
            )
        answers = {name_key(each.question): each for each in self.answers}
        answers |= {name_key(each.question): each for each in weaker.answers if name_key(each.question) not in answers}
        return Draft(
            name=self.name or weaker.name,
            address=self.address or weaker.address,
            phone=self.phone or weaker.phone,
            hours=self.hours or weaker.hours,
            services=list(services.values())[:MOST_SERVICES],
            staff=self.staff or weaker.staff,
            answers=list(answers.values())[:MOST_ANSWERS],
        )
