"""Reads one message into the fields that it sets, for each kind of request."""

import re
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from receptionist.language.en.rule_words import CODES, rule_parts
from receptionist.language.en.shifts import read_shift
from receptionist.language.meaning import Context
from receptionist.staff_assistant.requests import Action, Question, StaffRequest
from receptionist.staff_assistant.rules.actions import AWAY, MEETING, OCCASION, SERVICE, STAFF, take_scope
from receptionist.staff_assistant.rules.days import ANY_DAYS, DATE, THROUGH, Span, resolve_from, take_days
from receptionist.staff_assistant.rules.line import WEEKDAY, Line
from receptionist.staff_assistant.rules.people import People, is_unread
from receptionist.staff_assistant.rules.repeats import Repeat, take_repeat
from receptionist.staff_assistant.rules.series import last_day_of, make_rule
from receptionist.staff_assistant.rules.times import CLOCK, Hours, take_hours, take_length

_MOST_SKIPPED = 100
_AMOUNT = r"(?:by )?(?:\d{1,3}(?:\.\d+)?|an?) (?:minutes|hours|days?|weeks?)"
_WAY = r"later|earlier|sooner|back|forward|up|out"


class Reading:
    """`earlier` is the request that the message answers or corrects, and `asked` the question that it answers."""

    def __init__(
        self, line: Line, people: People, context: Context, earlier: StaffRequest | None, asked: Question | None
    ) -> None:
        self.line = line
        self.people = people
        self.context = context
        self.is_feedback = earlier is not None
        self.earlier = earlier or StaffRequest()
        self.asked = asked
        self.fields: dict[str, Any] = {}

    def read(self, action: Action) -> dict[str, Any]:
        if self.is_feedback:
            self._drop_what_is_replaced()
        if action in ("block", "book"):
            self._read_new_entry(action)
        elif action in ("move", "cancel"):
            self._read_change(action)
        else:
            self._read_query(action)
        for word in self.line.text.split():
            kind = is_unread(word)
            if kind == "day" or (kind and action in ("agenda", "free_times") and kind == "rule"):
                self.line.doubt("day")
            elif kind and action not in ("agenda", "free_times"):
                others: dict[str, Question] = {"rule": "rule" if action in ("block", "book") else "which"}
                self.line.doubt(others.get(kind, "time" if kind == "time" else "action"))
        return self.fields

    def _drop_what_is_replaced(self) -> None:
        """ "10, not 9" and "Thursday instead of Tuesday" say the old value only to refuse it."""
        self.line.take(r"^(?:[|] )*(?:no|nope)(?: ,|(?= (?:make|do|at|on|with|i|the|\d+)\b))")
        self.line.drop(rf"(?:instead of|rather than) (?:at |on )?(?:{DATE}|{CLOCK})|not (?:at )?{CLOCK}(?! \w)")
        if not self.earlier.rule:
            refused = self.line.drop(rf"not (?:on )?{DATE}")
            if refused and not self.line.find(DATE):
                self.line.doubt("day")

    def _read_new_entry(self, action: Action) -> None:
        line, earlier = self.line, self.earlier
        if self.is_feedback and (shift := self._take_shift()):
            self._shift_the_draft(shift)
        is_time_off = action == "block" and bool(line.find(AWAY)) and not line.find(MEETING)
        says_all_day = line.drop(r"(?:for )?(?:all|(?:the |a )?(?:whole|entire|full)) day|for the day")
        if action == "block" and not is_time_off and line.find(CLOCK):
            # A meeting "Monday to Friday" is a habit, while time off on those days is one week's.
            line.take(rf"(?<!this )(?<!next )(?:from )?({WEEKDAY} {THROUGH} {WEEKDAY})(?! this| next)", r"every \1")
        if not is_time_off and line.find(r"for (?:the next )?\d+ (?:weeks|months)") and not line.find("every|daily"):
            line.take(rf"(?<!from )(?<!starting )(?<!this )(?<!next )({WEEKDAY})(?! (?:, )?{DATE})", r"every \1")
        if line.find(rf"(?:back|return(?:s|ing)?) (?:on )?{DATE}|and (?:the )?next(?! \w*(?:day|week|month))"):
            line.doubt("day")
        minutes = take_length(line)
        continuing = bool(earlier.rule) or self.asked == "rule"
        if self.asked == "rule":
            line.take(r"^(\d{1,3})$", r"\1 times")
        if "FREQ=MONTHLY" in (earlier.rule or ""):
            line.take(rf"((?:\dth|last) {WEEKDAY})(?! of| in)", r"\1 of the month")
        repeat = take_repeat(line, self.context, continuing=continuing, is_booking=action == "book")
        starts = line.find(rf"(?:start(?:s|ing)?|begin(?:s|ning)?|from|commencing|as of)(?: on| from)? {ANY_DAYS}")
        runs_until = None if line.find(rf"{DATE} {THROUGH} \S+") else line.take(rf"(?:until|through) ({DATE})")
        if self.asked == "day":
            line.take(r"^(?:the )?(\d\d?)$", r"\1th")
        spans = [self._from_today(span) for span in take_days(line, self.context)]
        day = spans[0].first if spans else earlier.day
        is_series = not repeat.once and bool(repeat.frequency or repeat.is_meant or earlier.rule)
        hours = take_hours(line, self._usual_day(repeat) if is_series else day, self.context, bare=self.is_feedback)
        self._set_hours(action, hours, minutes, is_time_off=is_time_off, says_all_day=says_all_day)
        if is_series:
            self._set_series(repeat, spans, says_start=bool(starts))
        else:
            self._set_days(action, repeat, spans, runs_until[1] if runs_until else None)
        if action == "book":
            self._read_booking_names()
        else:
            self.fields |= self.people.take_staff(line, earlier.staff)
            is_their_own = is_time_off and line.find(r"i (?:am|will)|me|i [|]")  # nothing says who is typing
            if is_their_own and "staff" not in self.fields and len(self.context.staff) > 1:
                line.doubt("staff")
            if (title := self.people.take_title(line)) and not self.is_feedback:
                self.fields["title"] = title
            elif title and self.asked == "staff" and "staff" not in self.fields:
                line.doubt("staff")

    def _usual_day(self, repeat: Repeat) -> date | None:
        """A day whose opening hours hold for the whole series, if it keeps to one weekday."""
        days = ",".join(repeat.by.get("BYDAY", ())) or rule_parts(self.earlier.rule or "").get("BYDAY", "")
        weekdays = [weekday for weekday, code in enumerate(CODES) if code in days]
        today = self.context.now.date()
        return today + timedelta((weekdays[0] - today.weekday()) % 7) if len(weekdays) == 1 else None

    def _from_today(self, span: Span) -> Span:
        today = self.context.now.date()
        return replace(span, first=today) if span.first < today <= span.last else span

    def _set_hours(
        self, action: Action, hours: Hours, minutes: int | None, *, is_time_off: bool, says_all_day: bool
    ) -> None:
        fields, earlier = self.fields, self.earlier
        start, end = hours.start, hours.end
        takes_a_part = is_time_off or earlier.all_day or self.asked == "time" or self.line.find(OCCASION)
        if hours.part and action == "block" and not minutes and takes_a_part and not (end and earlier.time):
            start, end = hours.part
        elif hours.part and not start and not end:
            self.line.doubt("time")
        if start:
            fields |= {"time": start, "all_day": False}
            if earlier.time and earlier.end_time and not end:  # a new start keeps the length
                lengths = [moment.hour * 60 + moment.minute for moment in (earlier.end_time, earlier.time)]
                fields |= {"end_time": None, "minutes": lengths[0] - lengths[1]}
        if action == "book":
            return
        if end:
            fields |= {"end_time": end, "minutes": None, "all_day": False}
        elif minutes:
            fields |= {"minutes": minutes, "end_time": None, "all_day": False}
        elif not start and (says_all_day or (is_time_off and not self.is_feedback and not hours.part)):
            fields |= {"all_day": True, "time": None, "end_time": None, "minutes": None}

    def _set_series(self, repeat: Repeat, spans: list[Span], *, says_start: bool) -> None:
        earlier = self.earlier
        span = spans[0] if spans else None
        if len(spans) > 1:
            self.line.doubt("rule")
        if span and says_start and not re.search(rf"(?i) {THROUGH} ", span.words):
            span = replace(span, last=span.first)  # "starting next week" does not end with it
        parts = rule_parts(earlier.rule or "")
        if span and not says_start and not repeat.frequency and parts.keys() & {"BYDAY", "BYMONTHDAY"}:
            if span.is_a_weekday and parts.get("BYDAY") in CODES:
                repeat.by["BYDAY"], span = [CODES[span.first.weekday()]], None
            elif self.asked != "day" and span.first == span.last:
                self.line.doubt("rule")
                span = None
        has_its_days = repeat.frequency in ("MONTHLY", "YEARLY") or (repeat.frequency and repeat.by)
        if span and span.is_a_weekday and not says_start and has_its_days:
            self.line.doubt("rule")
        if span:
            self.fields |= {"day": span.first, "last_day": None}
        elif earlier.day:
            span = Span(earlier.day, earlier.day, "")
        if repeat.skip:
            self._skip([*earlier.skip_days, *repeat.skip])
        if repeat != Repeat(skip=repeat.skip) or (span and span.last > span.first):
            start = self.fields.get("time", earlier.time)
            self.fields["rule"] = make_rule(repeat, earlier.rule, span, start, self.line, self.context)

    def _set_days(self, action: Action, repeat: Repeat, spans: list[Span], until: str | None) -> None:
        line, fields, earlier = self.line, self.fields, self.earlier
        if repeat.once:
            fields |= {"rule": None, "skip_days": ()}
        dates = sorted({day for span in spans for day in span.dates})
        leaves_out = repeat.not_weekdays or repeat.skip
        if until or repeat.lasting:
            first = dates[0] if dates else earlier.day or (self.context.now.date() if until else None)
            end = resolve_from(until, first, self.context) if until else None
            last = end.last if end else last_day_of(repeat.lasting, first) if repeat.lasting and first else None
            is_days_in_a_row = fields.get("all_day", earlier.all_day) or not repeat.lasting or "day" in repeat.lasting
            if action == "book" or not is_days_in_a_row:
                line.doubt("rule")
                return
            if first is None or last is None or last < first or len(spans) > 1:
                line.doubt("day")
                return
            dates = Span(first, last, "").dates
        elif not dates and leaves_out and earlier.day and earlier.last_day:
            dates = Span(earlier.day, earlier.last_day, "").dates
        if repeat.count or repeat.until or repeat.not_months or (leaves_out and len(dates) < 2):
            line.doubt("rule")
        dates = [day for day in dates if day not in repeat.skip and CODES[day.weekday()] not in repeat.not_weekdays]
        if not dates:
            return
        is_all_day = fields.get("all_day", earlier.all_day)
        is_vague = any(re.search(r"week|month|^in |year", span.words) and span.last > span.first for span in spans)
        if len(dates) > 1 and (action == "book" or line.find("or") or (is_vague and not is_all_day)):
            line.doubt("day")
            return
        fields |= {"day": dates[0], "last_day": None}
        gaps = sorted(set(Span(dates[0], dates[-1], "").dates) - set(dates))
        if len(dates) > 1 and is_all_day and not gaps:
            fields["last_day"] = dates[-1]
        elif len(dates) > 1:
            fields["rule"] = f"FREQ=DAILY;UNTIL={dates[-1]:%Y%m%d}"
            self._skip(gaps)
            if not is_all_day and len(spans) > 1 and all(span.is_a_weekday for span in spans):
                # A meeting "Tuesday and Thursday" may be this week's or every week's.
                days = ",".join(code for code in CODES if code in {CODES[day.weekday()] for day in dates})
                fields |= {"rule": f"FREQ=WEEKLY;BYDAY={days}", "day": None, "skip_days": ()}
                line.doubt("rule")

    def _skip(self, days: list[date]) -> None:
        if len(days) > _MOST_SKIPPED:
            self.line.doubt("rule")
        else:
            self.fields["skip_days"] = tuple(dict.fromkeys(days))

    def _read_booking_names(self) -> None:
        line, people = self.line, self.people
        self.fields |= people.take_service(line)
        if "service" not in self.fields and (not self.is_feedback or self.asked == "service"):
            people.take_unknown_service(line)
        has_provider = bool(line.find(rf"with {STAFF}"))
        renames = line.find(r"for|name|named|customer|client|called") or self.asked == "customer"
        if not self.is_feedback or renames:
            may_be_staff = self.asked == "customer" or (has_provider and not self.is_feedback)
            if customer := people.take_customer(line, may_be_staff=may_be_staff):
                self.fields["customer"] = customer
        elif people.take_customer(line) and self.asked == "staff":
            line.doubt("staff")
        self.fields |= people.take_staff(line)
        if len(self.fields.get("staff", ())) > 1:
            self.fields["staff"] = ()
            line.doubt("staff")

    def _take_shift(self) -> int | None:
        line = self.line
        if line.take(r"(?:to )?(?:the )?(?:same (?:day and )?time (?:the )?(?:next|following)|following) week"):
            return 7 * 24 * 60
        amount, way = line.find(_AMOUNT), line.find(rf"(?:{_WAY})(?! to\b)")
        if not amount or not (way or amount[0].lower().startswith("by")):
            line.drop(rf"(?:{_WAY})(?= (?:\S+ ){{0,6}}(?:to|until)\b)")
            return None
        words = re.sub(r"(\d+\.\d+) hours", lambda found: f"{round(float(found[1]) * 60)} minutes", amount[0].lower())
        count, unit = words.removeprefix("by ").split()
        ways = [found[0] for found in line.take_each(_WAY)]
        step = (
            read_shift(f"1 {unit} {ways[-1].lower().replace('up', 'earlier').replace('out', 'later')}")
            if ways
            else None
        )
        line.take(_AMOUNT)
        if step is None or "." in count:
            line.doubt("time")
            return None
        return step // timedelta(minutes=1) * (int(count) if count.isdigit() else 1)

    def _shift_the_draft(self, minutes: int) -> None:
        earlier = self.earlier
        days, rest = divmod(minutes, 24 * 60)
        if not rest and earlier.day and not earlier.last_day and not (earlier.rule and days % 7):
            self.fields["day"] = earlier.day + timedelta(days)
        elif earlier.time and 0 < (start := earlier.time.hour * 60 + earlier.time.minute + minutes) < 24 * 60:
            self.line.text += f" at {start // 60:02}:{start % 60:02}"
        else:
            self.line.doubt("time")

    def _read_change(self, action: Action) -> None:
        line, fields = self.line, self.fields
        fields |= take_scope(line, is_asked=self.asked == "which")
        line.drop(r"daily|weekly|biweekly|fortnightly|monthly|quarterly|annual|yearly")  # part of a meeting's name
        if line.take(rf"every ({WEEKDAY})", r"\1") or line.find(f"{WEEKDAY}s"):
            line.doubt("which")
        if action == "cancel":
            self._read_existing(line)
            return
        if shift := self._take_shift():
            fields |= {"shift_minutes": shift, "day": None, "time": None}
        line.drop(r"(?:at )?(?:the )?same (?:time|day)")
        line.take(r"so (?:that )?(?:it|they) (?:starts?|is|are|begins?)(?: at| on)?", "to")
        old = line.take(rf"(?:instead of|rather than|not) ((?:{DATE}|{CLOCK})(?: (?:at )?{CLOCK})?)")
        follows = (
            rf"(?= (?:[|] |, |be |at |on |start at |this )*(?:{ANY_DAYS}|{CLOCK}|{STAFF}|morning|afternoon)(?!\S))"
        )
        pivot = line.find(rf"to{follows}") or line.find(rf"(?:for|until|into){follows}")
        is_target = self.is_feedback and self.asked not in ("which", "customer")
        cut = pivot.span() if pivot else (0, 0) if is_target else (len(line.text),) * 2
        existing, target = Line(line.text[: cut[0]], line.doubts), Line(line.text[cut[1] :].strip(), line.doubts)
        if late := target.take(rf"from ((?:{DATE}|{CLOCK}|{STAFF})(?: (?:at )?{CLOCK})?)(?! {THROUGH} )"):
            existing.text += f" | {late[1]}"
        if old:
            existing.text += f" | {old[1]}"
        existing.take(rf"from ({CLOCK})", r"at \1")
        self._read_existing(existing)
        self._read_target(target)
        line.text = f"{existing.text} {target.text}"

    def _read_existing(self, line: Line) -> None:
        fields, people = self.fields, self.people
        is_a_block = line.find(rf"{MEETING}|{OCCASION}|{AWAY}|block") and not line.find(rf"{SERVICE}|off the")
        line.take(r"from (?=(?:the |my )?(?:calendar|schedule))\S+|off the \w+")
        spans = take_days(line, self.context)
        if len(spans) == 1 and spans[0].first == spans[0].last:
            fields["from_day"] = spans[0].first
        elif spans:
            line.doubt("which")
        hours = take_hours(line, fields.get("from_day"), self.context, bare=self.asked == "which")
        if hours.start:
            fields["from_time"] = hours.start
        if self.is_feedback and self.asked not in ("customer", "which", "action"):
            name = None
        elif is_a_block:
            staff = people.take_staff(line).get("staff", ())
            fields |= {"from_staff": staff[0]} if len(staff) == 1 else {}
            title = people.take_title(Line(line.text))
            if title:  # "all standups" names each "Standup"
                fields["title"] = title.removesuffix("s") if re.search(rf"(?i){MEETING}(?<![ds]s)$", title) else title
            return
        else:
            fields |= people.take_service(line)
            is_their_day = line.find(rf"{STAFF} 's (?:[|]|appointments|bookings)") and not line.find("appointment")
            name = people.take_customer(line, may_be_staff=not is_their_day and self.asked != "which")
        fields |= {"customer": name} if name else {}
        if len(staff := people.take_staff(line).get("staff", ())) == 1:
            fields["from_staff"] = staff[0]

    def _read_target(self, line: Line) -> None:
        fields = self.fields
        spans = take_days(line, self.context)
        if len(spans) == 1 and spans[0].first == spans[0].last:
            day, old = spans[0].first, fields.get("from_day")
            if old and spans[0].is_a_weekday and day.weekday() > old.weekday():
                day = old + timedelta(day.weekday() - old.weekday())  # later in the same week
            fields |= {"day": day, "shift_minutes": None}
        elif spans:
            line.doubt("day")
        if minutes := take_length(line):
            fields["minutes"] = minutes
        hours = take_hours(line, fields.get("day") or fields.get("from_day"), self.context, bare=True)
        if hours.start:
            fields |= {"time": hours.start, "end_time": hours.end, "shift_minutes": None}
        elif hours.part:
            line.doubt("time")
        self.people.take_customer(Line(line.text if line.find("with") else "", line.doubts))
        fields |= self.people.take_staff(line)

    def _read_query(self, action: Action) -> None:
        line, fields = self.line, self.fields
        minutes = take_length(line)
        if spans := take_days(line, self.context):
            first, last = min(span.first for span in spans), max(span.last for span in spans)
            first = self._from_today(Span(first, last, "")).first if action == "free_times" else first
            fields |= {"day": first, "last_day": last if last > first else None}
        take_hours(line, None, self.context)
        service = self.people.take_service(line)
        if action == "free_times":
            fields |= service | ({"minutes": minutes} if minutes else {})
        line.drop(rf"{MEETING}|{OCCASION}|all")
        if name := self.people.take_customer(line, is_query=True):
            if action == "agenda":
                fields["customer"] = name
            elif name.istitle() and not line.find("for|in"):
                line.doubt("staff")
        fields |= self.people.take_staff(line)
