"""What staff ask for. The rules and a language model both fill in this one form, and neither can write."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from calendar_core.recurrence import MAX_RULE_LENGTH
from receptionist.business.places import StreetAddress
from receptionist.business.values import E164, Id, PersonName
from receptionist.language.meaning import Scope

Action = Literal["block", "book", "move", "cancel", "agenda", "free_times"]
Question = Literal[
    "variant", "address", "action", "service", "customer", "staff", "day", "time", "rule", "which", "change"
]
QUERIES: tuple[Action, ...] = ("agenda", "free_times")
USUAL_MINUTES = 30  # of a meeting that is given no length


def _wall_clock(moment: dt.time) -> dt.time:
    if moment.tzinfo or moment.second or moment.microsecond:
        raise ValueError("give the local time as HH:MM")
    return moment


Day = Annotated[dt.date, Field(ge=dt.date(2000, 1, 1), le=dt.date(2150, 1, 1))]
Time = Annotated[dt.time, AfterValidator(_wall_clock)]


class StaffRequest(BaseModel):
    """Days and times are the business's own. What was not said stays unset, and is asked for if it is needed."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    action: Action | None = None
    title: PersonName | None = Field(None, description="The name of a meeting or of time off")
    customer: PersonName | None = Field(None, description="The customer's name, as staff wrote it")
    phone: E164 | None = Field(None, description="The customer's number, in E.164")
    service: Id | None = Field(None, description="A service's id")
    variant: Id | None = None
    add_ons: tuple[Id, ...] = ()
    dropped: tuple[Id, ...] = ()  # add-ons to take off a booking
    address: StreetAddress | None = None
    staff: tuple[Id, ...] = Field((), max_length=50, description="Staff ids. Leave out for everyone or anyone")
    seats: int | None = Field(None, ge=1, le=500, description="How many seats in a class, if more than one")
    day: Day | None = Field(None, description="YYYY-MM-DD. With a rule, the day from which it runs")
    day_words: str | None = None  # in place of `day`: "Thursday", which counts from the entry that is moved
    last_day: Day | None = Field(None, description="The last of several days in a row")
    time: Time | None = Field(None, description="The start, as HH:MM")
    end_time: Time | None = Field(None, description="The end, as HH:MM")
    minutes: int | None = Field(None, ge=1, le=24 * 60, description="The length, in place of end_time")
    all_day: bool = False
    rule: str | None = Field(
        None, min_length=1, max_length=MAX_RULE_LENGTH, description="An RRULE, such as FREQ=MONTHLY;BYDAY=-1FR;COUNT=6"
    )
    skip_days: tuple[Day, ...] = Field((), max_length=100, description="Dates to leave out of the rule")
    skip_clashes: bool = Field(False, description="Leave out the dates that clash")
    from_day: Day | None = Field(None, description="The day of the existing appointment or meeting")
    from_time: Time | None = Field(None, description="The start of the existing appointment or meeting")
    from_staff: Id | None = Field(None, description="The staff id of the existing appointment or time off")
    shift_minutes: int | None = Field(None, ge=-525_600, le=525_600, description="Move by this much; minus is earlier")
    scope: Scope | None = Field(None, description="Which dates of a series")
    choice: int | None = Field(None, ge=1, description="The number of the option that staff chose from a list")
    override: bool = Field(False, description="Only if staff said to ignore opening hours and notice")
    notify: bool = Field(True, description="False only if staff said not to text the customer")
    unclear: Question | None = None  # something was said of this that could not be read, so it is asked for


class Draft(BaseModel):
    """Where a conversation stands: a request that waits for an answer, for feedback or for approval."""

    request: StaffRequest
    asked: Question | None = None  # None when a proposal is waiting
