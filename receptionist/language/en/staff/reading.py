"""Reads one message into the fields that it sets, for each kind of request."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from typing import Any

from receptionist.language.en.staff import when
from receptionist.language.en.staff.actions import AWAY, MEETING, OCCASION, take_scope
from receptionist.language.en.staff.line import DAY, SERVICE, STAFF, Line
from receptionist.language.en.staff.people import People, is_unread, words_of
from receptionist.language.en.staff.series import Repeat, make_rule, take_repeat
from receptionist.language.en.staff.when import A_WHEN, Days, Hours, Span, take_hours, take_length, take_shift
from receptionist.language.en.when.day_phrase import on_or_after, shifted
from receptionist.language.en.when.tokens import WEEKDAY
from receptionist.language.en.when.vocabulary import UP_TO
from receptionist.language.meaning import Context
from receptionist.language.phrasing import CODES, rule_parts
from receptionist.language.staff_request import QUERIES, USUAL_MINUTES, Action, Question, StaffRequest

_MOST_SKIPPED = 100
_A_DAY = 24 * 60
_MEANT = r"(?:meant?|it is|it was|(?:should|supposed to) be)"


@dataclass
class Reading:
    """`earlier` is the request that the message answers or corrects, and `asked` the question that it answers.

    While a proposal waits, the context's pending date is its first.
    """

    line: Line
    people: People
    context: Context
    earlier: StaffRequest = field(default_factory=StaffRequest)
    asked: Question | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def is_feedback(self) -> bool:
        return self.earlier.action is not None

    def read(self, action: Action) -> dict[str, Any]:
        if self.is_feedback:
            self._read_who_was_meant(action)
            self._drop_what_is_replaced()
        if action in QUERIES:
            self._read_query(action)
        else:
            (self._read_new_entry if action in ("block", "book") else self._read_change)(action)
        for kind in filter(None, map(is_unread, self.line.text.split())):
            if action not in QUERIES:
                self.line.doubt("which" if kind == "rule" and action in ("move", "cancel") else kind)
            elif kind in ("day", "rule"):
                self.line.doubt("day")
        return self.fields

    def _read_who_was_meant(self, action: Action) -> None:
        """ "No, I meant Omar", "Omar, not Lily" and "the other one" keep all else as it is."""
        line, earlier = self.line, self.earlier
        if line.drop(r"(?:the )?(?:other|wrong) (?:one|appointment|booking|person|customer|client)"):
            self.fields |= dict.fromkeys(("choice", "from_day", "from_time"))
        if action == "block" or self.asked in ("customer", "staff", "service"):
            return
        old = "|".join(map(re.escape, words_of(earlier.customer or ""))) or "(?!)"
        if line.drop(rf"the other (?:{old})"):
            self.fields["choice"] = None
        is_swapped = line.drop(rf"(?:not|instead of|rather than)(?: for)?(?: (?:{old}))+")
        trial = Line(line.text)
        Days(trial, self.context)
        # A colleague's name is a customer's too, unless the request gave that colleague's part to someone.
        may_be_staff = bool(is_swapped or (action != "book" and not earlier.staff and line.find(rf"{_MEANT} {STAFF}")))
        trial.take(rf"^.* ({_MEANT})", r"\1")
        if name := self.people.take_customer(trial, may_be_staff=may_be_staff):
            cue = rf"(?:{_MEANT}|for|name|name is|named|called|customer|client)(?: [|])+|[|] instead"
            weak_cue = r"(?:no|nope|sorry)(?: [,.])? [|]|[|] (?:'s|to)|^[|] [|]$"
            if is_swapped or trial.find(cue) or (name.istitle() and trial.find(weak_cue)):
                self.fields |= {"customer": name, "title": None}
                line.text = self.people.without(name, line.text)

    def _drop_what_is_replaced(self) -> None:
        """ "10, not 9" and "Thursday instead of Tuesday" say the old value only to refuse it."""
        line = self.line
        line.take(r"^(?:[|] )*(?:no|nope)(?: ,|(?= (?:make|do|at|on|with|i|the|\d\S*)(?!\S)))")
        line.drop(rf"(?:instead of|rather than) {A_WHEN}|not (?:at )?[\d:]+(?: [ap]m)?(?! \w)")
        is_one_day = not (self.earlier.rule or self.earlier.last_day)
        if is_one_day and line.drop(rf"not {A_WHEN}") and not line.find(A_WHEN):
            line.doubt("day")

    def _read_new_entry(self, action: Action) -> None:
        line, earlier, today = self.line, self.earlier, self.context.now.date()
        if self.is_feedback:
            self._shift_the_draft(action)
        is_time_off = action == "block" and bool(line.find(AWAY)) and not line.find(MEETING)
        says_all_day = line.drop(r"(?:for )?(?:all|(?:the |a )?(?:whole|entire|full)) day|for the day")
        line.take(
            r"(?:for )?(?:the )?rest of (?:(today)|the day)",
            "the-rest" + " today" * (not line.find(A_WHEN) or bool(line.find("of today"))),
        )
        if action == "block" and not is_time_off and line.find(r"\d\S*|noon"):
            # A meeting "Monday to Friday" is a habit, while time off on those days is one week's.
            line.take(
                rf"(?<!this )(?<!next )(?<!every )(?:from )?({WEEKDAY} (?:to|through|-) {WEEKDAY})(?! this| next)",
                r"every \1",
            )
        if not is_time_off and line.find(r"for (?:the next )?\d+ (?:weeks|months)") and not line.find("every|daily"):
            line.take(
                rf"(?<!from )(?<!starting )(?<!this )(?<!next )({WEEKDAY})(?! (?:, )?(?:the|\w+ \d+(?:th)?$))",
                r"every \1",
            )
        if line.find(rf"(?:back|return(?:s|ing)?) (?!at |\d){A_WHEN}|and (?:the )?next(?! \w*(?:day|week|month))"):
            line.doubt("day")
        minutes = take_length(line)
        line.take(r"^(?:the )?(\d{1,3})$", {"rule": r"\1 times", "day": r"on the \1th"}.get(self.asked or "", r"\1"))
        if "FREQ=MONTHLY" in (earlier.rule or ""):
            line.take(rf"((?:\dth|last) {WEEKDAY})(?! of| in)", r"\1 of the month")
        continuing = bool(earlier.rule) or self.asked == "rule"
        repeat, days = take_repeat(line, self.context, continuing=continuing, is_booking=action == "book")
        starts = line.find(rf"(?:start(?:s|ing)?|begin(?:s|ning)?|from|commencing|as of)(?: on| in| from)? {DAY}")
        spans = [replace(span, first=today) if span.first < today <= span.last else span for span in days.take(today)]
        is_series = not repeat.once and bool(repeat.parts or repeat.is_meant or earlier.rule)
        day = self._usual_day(repeat) if is_series else spans[0].first if spans else earlier.day
        hours = take_hours(line, day, self.context, bare=self.is_feedback)
        self._set_hours(action, hours, minutes, is_time_off=is_time_off, says_all_day=says_all_day)
        if is_series:
            self._set_series(repeat, spans, says_start=bool(starts))
        else:
            self._set_days(action, repeat, spans)
        if action == "book":
            self._read_booking_names()
            return
        self.fields |= self.people.take_staff(line, earlier.staff)
        is_their_own = is_time_off and line.find(r"i (?:am|will)|me|i [|]")  # nothing says who is typing
        means_someone = self.asked == "staff" or line.find(rf"{_MEANT} (?-i:[A-Z])\w+")
        title = self.people.take_title(line)
        if "staff" not in self.fields and ((title and means_someone) or (is_their_own and self.context.staff[1:])):
            line.doubt("staff")
        elif title and not self.is_feedback:
            self.fields["title"] = title

    def _usual_day(self, repeat: Repeat) -> date | None:
        """A day whose opening hours hold for the whole series, if it keeps to one weekday."""
        code = (repeat.parts.get("BYDAY") or rule_parts(self.earlier.rule or "").get("BYDAY", "")).lstrip("-12345")
        return on_or_after(self.context.now.date(), CODES.index(code)) if code in CODES else None

    def _shift_the_draft(self, action: Action) -> None:
        line, earlier = self.line, self.earlier
        if action == "block" and earlier.time and (more := line.take(r"(\d+) minutes (?:(longer|more)|shorter|less)")):
            line.text += f" | {(self._length() or USUAL_MINUTES) + int(more[1]) * (1 if more[2] else -1)} minutes"
        if not (minutes := take_shift(line)):
            return
        first, by = self.context.pending_date or earlier.day, timedelta(minutes=minutes)
        if first and not minutes % _A_DAY and not ("BY" in (earlier.rule or "") and by.days % 7):
            self.fields |= {"day": first + by, "last_day": earlier.last_day and earlier.last_day + by}
        elif earlier.time and 0 < (start := _minute_of(earlier.time) + minutes) < _A_DAY:
            line.text += f" at {start // 60 % 12 or 12}:{start % 60:02} {'am' if start < _A_DAY // 2 else 'pm'}"
        else:
            line.doubt("time")

    def _length(self) -> int | None:
        start, end = self.earlier.time, self.earlier.end_time
        return _minute_of(end) - _minute_of(start) if start and end else self.earlier.minutes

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
            minutes = minutes or self._length()  # a new start keeps the length
        if action == "book":
            return
        if end or minutes:
            fields |= {"end_time": end, "minutes": None if end else minutes, "all_day": False}
        elif not start and (says_all_day or (is_time_off and not self.is_feedback and not hours.part)):
            fields |= {"all_day": True, "time": None, "end_time": None, "minutes": None}

    def _set_series(self, repeat: Repeat, spans: list[Span], *, says_start: bool) -> None:
        earlier, now, span = self.earlier, self.context.now, next(iter(spans), None)
        if span and says_start and not re.search(f" {UP_TO} ", span.words):
            span = replace(span, last=span.first)  # "starting next week" does not end with it
        parts = rule_parts(earlier.rule or "")
        if span and not says_start and not repeat.parts and parts.keys() & {"BYDAY", "BYMONTHDAY"}:
            if span.is_a_weekday and parts.get("BYDAY") in CODES:
                repeat.parts, span = {"FREQ": parts["FREQ"], "BYDAY": CODES[span.first.weekday()]}, None
            elif self.asked != "day" and span.first == span.last:
                self.line.doubt("rule")
                span = None
        has_its_days = repeat.parts.get("FREQ") in ("MONTHLY", "YEARLY") or "BYDAY" in repeat.parts
        if len(spans) > 1 or (span and span.is_a_weekday and not says_start and has_its_days):
            self.line.doubt("rule")
        if span:
            self.fields |= {"day": span.first, "last_day": None}
        if repeat.skip:
            self._skip([*earlier.skip_days, *repeat.skip])
        if repeat != Repeat(skip=repeat.skip) or (span and span.last > span.first):
            first, start = self.fields.get("day", earlier.day) or now.date(), self.fields.get("time", earlier.time)
            first += timedelta(first == now.date() and start is not None and start <= now.time())
            if rule := make_rule(repeat, earlier.rule, span, first, self.context):
                self.fields["rule"] = rule
            else:
                self.fields["rule"] = make_rule(Repeat(repeat.parts), earlier.rule, None, first, self.context)
                self.line.doubt("rule")

    def _set_days(self, action: Action, repeat: Repeat, spans: list[Span]) -> None:
        line, fields, earlier = self.line, self.fields, self.earlier
        if repeat.once:
            fields |= {"rule": None, "skip_days": ()}
        dates = sorted({day for span in spans for day in span.dates})
        leaves_out, is_all_day = repeat.not_weekdays or repeat.skip, fields.get("all_day", earlier.all_day)
        if repeat.until or repeat.lasting:
            first = dates[0] if dates else earlier.day or self.context.now.date()
            last = when.last_day_of(repeat.until, first, self.context) if repeat.until else first
            last = shifted(first, *repeat.lasting) - timedelta(1) if repeat.lasting else last
            if action == "book" or (repeat.lasting and not is_all_day and "day" not in repeat.lasting):
                line.doubt("rule")
                return
            if not 0 <= (last - first).days < 2000 or len(spans) > 1 or not (dates or earlier.day or repeat.until):
                line.doubt("day")
                return
            dates = Span(first, last).dates
        elif not dates and leaves_out and earlier.day and earlier.last_day:
            dates = Span(earlier.day, earlier.last_day).dates
        if leaves_out and len(dates) < 2:
            line.doubt("rule")
        dates = [day for day in dates if day not in repeat.skip and CODES[day.weekday()] not in repeat.not_weekdays]
        is_vague = any(span.last > span.first and not re.search(f" {UP_TO} |between", span.words) for span in spans)
        if len(dates) > 1 and (action == "book" or line.find("or") or (is_vague and not is_all_day)):
            line.doubt("day")
            return
        fields |= {"day": dates[0], "last_day": None} if dates else {}
        gaps = sorted(set(Span(dates[0], dates[-1]).dates) - set(dates)) if dates else []
        if len(dates) > 1 and is_all_day and not gaps:
            fields["last_day"] = dates[-1]
        elif not is_all_day and len(spans) > 1 and all(span.is_a_weekday for span in spans):
            # A meeting "Tuesday and Thursday" may be this week's or every week's.
            days = ",".join(CODES[weekday] for weekday in sorted({day.weekday() for day in dates}))
            fields |= {"rule": f"FREQ=WEEKLY;BYDAY={days}", "day": None}
            line.doubt("rule")
        elif len(dates) > 1:
            fields["rule"] = f"FREQ=DAILY;UNTIL={dates[-1]:%Y%m%d}"
            self._skip(gaps)

    def _skip(self, days: list[date]) -> None:
        if len(days) > _MOST_SKIPPED:
            self.line.doubt("rule")
        else:
            self.fields["skip_days"] = tuple(dict.fromkeys(days))

    def _read_booking_names(self) -> None:
        line, people = self.line, self.people
        self.fields |= people.take_service(line, is_needed=not self.is_feedback or self.asked == "service")
        is_wanted = not self.is_feedback or self.asked == "customer"
        may_be_staff = self.asked == "customer" or (is_wanted and bool(line.find(rf"with {STAFF}")))
        if (customer := people.take_customer(line, may_be_staff=may_be_staff)) and is_wanted:
            self.fields["customer"] = customer
        elif customer and self.asked == "staff":
            line.doubt("staff")
        self.fields |= people.take_staff(line)
        if len(self.fields.get("staff", ())) > 1:
            self.fields["staff"] = ()
            line.doubt("staff")

    def _read_change(self, action: Action) -> None:
        line, fields, earlier = self.line, self.fields, self.earlier
        fields |= take_scope(line, is_asked=self.asked == "which")
        line.drop(r"daily|weekly|biweekly|fortnightly|monthly|quarterly|annual|yearly")  # part of a meeting's name
        if line.take(rf"every ({WEEKDAY})", r"\1") or line.take(f"({WEEKDAY})s", r"\1"):
            line.doubt("which")
        if action == "cancel":
            self._read_existing(line)
            return
        if shift := take_shift(line):  # it counts from where the request had it so far
            fields["shift_minutes"] = shift + (earlier.shift_minutes or 0)
            fields |= {"end_time": None, "minutes": self._length()}
        line.take(r"so (?:that )?(?:it|they) (?:starts?|is|are|begins?)(?: at| on)?", "to")
        old = line.take(rf"(?:instead of|rather than|not) ({A_WHEN})")
        lead = r"(?:(?:[|,]|be|at|on|start|the|this|next|a|in|same|coming|following) )*"
        follows = rf"(?= {lead}(?:{A_WHEN}|{STAFF}|morning|afternoon|half|quarter|time|day|week)(?!\S))"
        pivot = line.find(rf"to{follows}") or line.find(rf"(?:for|until|into){follows}")
        names_it = self.asked in ("which", "customer") or line.find(rf"one|appointment|booking|{MEETING}|{SERVICE}")
        cut = pivot.span() if pivot else (0, 0) if self.is_feedback and not names_it else (len(line.text),) * 2
        existing, target = (
            Line(line.text[: cut[0]].strip(), line.doubts),
            Line(line.text[cut[1] :].strip(), line.doubts),
        )
        for found in filter(None, (target.take(rf"from ({A_WHEN}|{STAFF})(?!(?: \S+)? {UP_TO} )"), old)):
            existing.text += f" | {found[1]}"
        for part in (existing, target):
            part.drop(r"(?:at )?(?:the )?same (?:time|day)")
        self._read_existing(existing)
        self._read_target(target)
        line.text = f"{existing.text} {target.text}"

    def _take_one_day(self, line: Line, context: Context, doubt: Question) -> Span | None:
        spans = Days(line, context).take(context.now.date())
        if len(spans) > 1 or (spans and spans[0].first != spans[0].last):
            line.doubt(doubt)
            return None
        return spans[0] if spans else None

    def _read_existing(self, line: Line) -> None:
        fields, people = self.fields, self.people
        is_a_block = line.find(rf"{MEETING}|{OCCASION}|{AWAY}|block") and not line.find(rf"{SERVICE}|off the")
        line.take(r"from (?=(?:the |my )?(?:calendar|schedule))\S+|off the \w+")
        if day := self._take_one_day(line, replace(self.context, pending_date=None), "which"):
            fields["from_day"] = day.first
        if start := take_hours(line, fields.get("from_day"), self.context, bare=self.asked == "which").start:
            fields["from_time"] = start
        may_rename = not self.is_feedback or self.asked in ("customer", "which", "action")
        title = (
            people.take_title(Line(re.sub(STAFF, "|", line.text)))
            if is_a_block and (may_rename or line.find(_MEANT))
            else None
        )
        if title:  # "all standups" names each "Standup"
            fields["title"] = title.removesuffix("s") if re.search(rf"(?i){MEETING}(?<![ds]s)$", title) else title
            fields["customer"] = None
        fields |= people.take_service(line)
        is_their_day = line.find(rf"{STAFF} 's (?:[|]|appointments|bookings)") and not line.find("appointment")
        may_be_staff = not is_their_day and self.asked != "which"
        if may_rename and not is_a_block and (name := people.take_customer(line, may_be_staff=may_be_staff)):
            fields["customer"] = name
        if len(staff := people.take_staff(line).get("staff", ())) == 1:
            fields["from_staff"] = staff[0]

    def _read_target(self, line: Line) -> None:
        fields, earlier, today = self.fields, self.earlier, self.context.now.date()
        context = replace(self.context, pending_date=self.context.pending_date or today)
        shift = fields.get("shift_minutes", earlier.shift_minutes) or 0
        days_on = int(shift / _A_DAY) * _A_DAY
        if day := self._take_one_day(line, context, "day"):
            # Until a proposal has given it a day of its own, "Thursday" counts from the appointment, once found.
            has_a_day = self.context.pending_date and (earlier.day or earlier.day_words or days_on)
            anchors = {when.day_counted_from(today + timedelta(ahead), day.words, context) for ahead in (30, 90)}
            waits = len(anchors) > 1 and not has_a_day
            fields |= {"day": None if waits else day.first, "day_words": day.words if waits else None}
            fields["shift_minutes"] = (shift := shift - days_on) or None
            days_on = 0
        if minutes := take_length(line):
            fields |= {"minutes": minutes, "end_time": None}
        hours = take_hours(line, day.first if day else fields.get("from_day"), self.context, bare=True)
        if hours.start:
            fields |= {"time": hours.start, "end_time": hours.end, "shift_minutes": days_on or None}
        elif hours.part:
            line.doubt("time")
        self.people.take_customer(Line(line.text if line.find("with") else "", line.doubts))
        fields |= self.people.take_staff(line)

    def _read_query(self, action: Action) -> None:
        line, fields, context = self.line, self.fields, self.context
        minutes, is_open_ended = take_length(line), line.find("when|next|earliest|soonest")
        is_then = line.drop("(?:that|the same) day|then|else")
        if spans := Days(line, context).take(context.now.date()):
            first, last = min(span.first for span in spans), max(span.last for span in spans)
            first = min(last, max(first, context.now.date())) if action == "free_times" else first
            fields |= {"day": first, "last_day": last if last > first else None}
        take_hours(line, None, context)
        service = self.people.take_service(line)
        if action == "free_times":
            fields |= service | ({"minutes": minutes} if minutes else {})
        line.drop(rf"{MEETING}|{OCCASION}|all")
        if (name := self.people.take_customer(line, is_query=True)) and action == "agenda":
            fields["customer"] = name
        elif name and name.istitle() and not line.find("for|in"):
            line.doubt("staff")
        fields |= self.people.take_staff(line)
        if (
            context.pending_date
            and not (spans or name)
            and (is_then or not is_open_ended)
            and (is_then or fields or action == "free_times")
        ):
            fields["day"] = context.pending_date


def _minute_of(moment: time) -> int:
    return moment.hour * 60 + moment.minute
