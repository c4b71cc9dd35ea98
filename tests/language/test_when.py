from dataclasses import replace
from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calendar_core.constraints import DayRange, Days, Times, TimeWindow
from receptionist.language import reader
from receptionist.language.en.when import read_when
from receptionist.language.meaning import Context, When

NOW = datetime(2027, 1, 13, 10, 0)  # a Wednesday


def read(text, **context):
    return replace(read_when(text, Context(NOW, **context)), steps=())


def in_a_turn(text):
    return reader.read(text, Context(NOW)).details.when


def jan(day):
    return Days.on(date(2027, 1, day))


def every(weekday):
    return Days(weekdays=(weekday,))


def at(clock):
    return Times.at(time.fromisoformat(clock))


def brief(when):
    """The days and times in short: "01-14 15:00", "01-18..01-24", "15:00..", "01-14|01-15"."""

    def spans(ranges, form):
        ends = [[edge.strftime(form) if edge is not None else "" for edge in (r.first, r.last)] for r in ranges]
        return "|".join(first if first == last else f"{first}..{last}" for first, last in ends)

    days = spans(when.days.ranges, "%m-%d") if when.days else ""
    times = spans(when.times.windows, "%H:%M") if when.times else ""
    return " ".join(part for part in (days, times, when.unclear) if part)


def table(rows):
    return pytest.mark.parametrize(
        ("text", "expected"), [row.strip().split(" => ") for row in rows.strip().split("\n")]
    )


@table("""
    tomorrow at 3pm => 01-14 15:00
    Friday at noon => 01-15 12:00
    January 21st at 2:30 pm => 01-21 14:30
    the day after tomorrow => 01-15
    in two weeks => 01-27
    next Tuesday => 01-19
    Wednesday => 01-20
    this Wednesday => 01-13
    the 21st => 01-21
    the 5th => 02-05
    March 3rd => 03-03
    the twenty first of January => 01-21
    a week from Friday => 01-22
    Tuesday week => 01-26
    a week on Monday => 01-25
    first Monday in February => 02-01
    the last Friday of the month => 01-29
    Friday the 15th => 01-15
    Thursday afternoon next week => 01-21 12:00..16:59
    next week, on Friday => 01-22
    the day before Valentine's Day => 02-13
    Easter Monday => 03-29
    2027-02-03 => 02-03
    Sat 2/6 at 10 => 02-06 10:00
    in an hour => 01-13 11:00
    tonight at 8 => 01-13 20:00
    um could I come in on uh Thursday at like four => 01-14 16:00
    may I have a haircut for one on Friday => 01-15
    Good morning, could I get an appointment on Friday? => 01-15
    I came last week and would like Friday => 01-15
    sounds good Friday at 3 => 01-15 15:00
    Good Friday => 03-26
    Friday at 3 because I have a wedding on Saturday => 01-15 15:00
    I called this morning about Friday at 3 => 01-15 15:00
    Friday the fifteen => 01-15
""")
def test_a_day_is_found_among_other_words(text, expected):
    assert brief(in_a_turn(text) if len(text.split()) > 6 else read(text)) == expected


@table("""
    3.30 p.m. => 15:30
    half past two => 14:30
    two thirty => 14:30
    half two => 14:30
    quarter to five next Tuesday => 01-19 16:45
    ten past nine tomorrow => 01-14 09:10
    ten to four => 15:50
    nine oh five => 09:05
    three o'clock on Thursday => 01-14 15:00
    eleven fifteen a m on Monday => 01-18 11:15
    4 P M => 16:00
    Friday at 230 => 01-15 14:30
    Next Tuesday at 3.30. => 01-19 15:30
    Next, Tuesday at 330. => 01-19 15:30
    Quater pass for. => 16:15
    10 a.m. => 10:00
    7 AM I think => 07:00
    half an hour before 5pm => 16:30
    at fourteen hundred => 14:00
    17:45 => 17:45
    around 3 => 15:00
    threeish => 15:00
    seven in the morning => 07:00
    Monday at to. => 01-18 14:00
""")
def test_a_clock_time_is_read_however_it_is_said(text, expected):
    assert brief(read(text)) == expected


@table("""
    215. => 14:15
    Two 15. => 14:15
    for => 16:00
    too => 14:00
    for thirty => 16:30
    Seven. Seven. => 19:00
    2 or 3 => 14:00|15:00
    not 3, 4 => 16:00
    4 instead of 3 => 16:00
    let's do eleven please => 11:00
    one => 13:00
""")
def test_a_bare_number_answers_a_question_about_the_time(text, expected):
    assert brief(read(text, asked="time")) == expected


def test_a_bare_number_answers_a_question_about_the_day():
    assert read("twenty two", asked="date") == When(jan(22))
    assert read("two weeks", asked="date") == When(jan(27))


@pytest.mark.parametrize("asked", ["phone", "reference", "name", "spell_name"])
@pytest.mark.parametrize("text", ["330", "four fifteen", "12", "April", "it's 10 30"])
def test_a_bare_number_or_name_is_no_time_while_something_else_is_asked(asked, text):
    assert read(text, asked=asked) == When()


@table("""
    after 3 => 15:00..
    before 11 => ..11:00
    before noon => ..12:00
    not before ten => 10:00..
    I work until 4 => 16:00..
    between two and four on Friday => 01-15 14:00..16:00
    from 11 to 2 => 11:00..14:00
    after 1 but before 4 => 13:00..16:00
    tomorrow morning after ten => 01-14 10:00..11:59
    late afternoon => 15:00..17:59
    after work => 17:00..
    lunchtime => 11:30..13:30
    within the next two hours => 01-13 10:00..12:00
    sometime next week => 01-18..01-24
    early next week => 01-18..01-20
    this weekend => 01-16..01-17
    the week of the 25th => 01-25..01-31
    in February => 02-01..02-28
    between now and Friday => 01-13..01-15
    not until Monday => 01-18..
    Thursday or Friday morning => 01-14|01-15 06:00..11:59
    Thursday or Friday next week => 01-21|01-22
    the 3rd or 4th of March => 03-03|03-04
    March 3rd or 4th => 03-03|03-04
    next week, Monday or Tuesday => 01-18|01-19
    this week or next => 01-11..01-17|01-18..01-24
    the week beginning February 1 => 02-01..02-07
    Feb 1-Feb 5 => 02-01..02-05
    Monday to Wednesday => 01-18..01-20
""")
def test_windows_and_alternatives_stay_whole(text, expected):
    assert brief(read(text)) == expected


@table("""
    Tuesday, no wait, Wednesday => 01-20
    at three, sorry, I mean four => 16:00
    Tuesday at 3, no, Thursday => 01-14 15:00
    No, Thursday => 01-14
    no Thursday => 01-14
    not Monday, Tuesday => 01-19
    Tuesday doesn't work, how about Wednesday => 01-20
    I can't do Monday but Friday is fine => 01-15
    three o'clock is too early, what about five => 17:00
    tomorrow evening at seven, no, eight => 01-14 20:00
    not this Friday but the one after => 01-22
    why not Friday => 01-15
""")
def test_a_correction_replaces_only_its_own_field(text, expected):
    assert brief(read(text)) == expected


def test_refusals_become_exclusions():
    assert read("any day except Friday") == When(Days(not_weekdays=(4,)))
    assert read("not Monday or Tuesday") == When(Days(not_weekdays=(0, 1)))
    assert read("not tomorrow") == When(Days(not_ranges=jan(14).ranges))
    assert read("I can't do mornings") == When(times=Times(not_windows=(TimeWindow(time(6), time(11, 59)),)))
    assert read("any time after 3 but not Monday") == When(
        Days(not_weekdays=(0,)), Times((TimeWindow(time(15), None),))
    )
    next_week = DayRange(date(2027, 1, 18), date(2027, 1, 24))
    assert read("next week but not Monday").days == Days((next_week,), not_weekdays=(0,))


def test_refusing_part_of_a_day_keeps_the_rest_of_it():
    no_mornings = Times(not_windows=(TimeWindow(time(6), time(11, 59)),))
    assert read("Monday, but not Monday morning") == When(jan(18), no_mornings)
    assert read("not Monday morning", offered=(datetime(2027, 1, 18, 9),)).days is None
    assert date(2027, 1, 18) in read("next week after two, but not Monday morning").days
    assert date(2027, 1, 18) in read("next week, but not Monday at 3").days


@table("""
    9 h 20 am => 09:20
    at eight and a half => 08:30
    two o'clock at noon => 14:00
    from 10 to 12 tonight => 01-13 22:00..
    from 3pm to the evening => 15:00..21:00
    in a week and two days => 01-22
    two months and three days from today => 03-16
    three or four days from now => 01-16..01-17
    7 in the pm => 19:00
    this week and next => 01-11..01-17|01-18..01-24
    before tomorrow 3pm => 01-14 ..15:00
    the day after tomorrow 3pm => 01-15 15:00
    tomorrow week => 01-21
    next next Monday => 01-25
    this time tomorrow => 01-14 10:00
    starting from tomorrow => 01-14..
    March-May => 03-01..05-31
    week 3 of March => 03-15..03-21
    the week ending March 7 => 03-01..03-07
    the last two months of this year => 11-01..12-31
    the fourth month of next year => 04-01..04-30
    next year on March 5 => 03-05
    the second weekend => ambiguous_date
    the 40th day of next year => ambiguous_date
""")
def test_a_rarer_form_is_read_whole_or_asked_about(text, expected):
    assert brief(read(text)) == expected


def test_recurring_weekdays_have_no_date():
    assert read("weekends").days == Days(weekdays=(5, 6))
    assert read("Mondays or Fridays").days == Days(weekdays=(0, 4))


@table("""
    February 30th => impossible_date
    the 32nd => impossible_date
    Monday the 19th => weekday_mismatch
    Monday the 19th at 3 => 15:00 weekday_mismatch
    yesterday => past_date
    last Tuesday => past_date
    March 3rd 2020 => past_date
    Friday at 25:00 => 01-15 impossible_time
""")
def test_what_cannot_be_is_named(text, expected):
    assert brief(read(text)) == expected


@pytest.mark.parametrize("asked", ["open", "time", "confirm"])
@pytest.mark.parametrize(
    "text",
    [
        "my number is 555 0123",
        "4155550132.",
        "four one five five five five oh one three two",
        "hang on a second",
        "one moment",
        "the first one",
        "the later one",
        "the first available",
        "may I speak to someone",
        "I'm running ten minutes late",
        "good morning",
        "have a good evening",
        "have a nice weekend",
        "that's all for today",
        "a table for 4",
        "yes, thanks for today",
        "there are two of us",
        "is it $45?",
        "does it take 30 minutes",
        "I'm at 12 Oak Street",
        "with June please",
        "I'd like to",
        "",
    ],
)
def test_other_talk_names_no_day_or_time(text, asked):
    assert read(text, asked=asked) == When()


def test_opening_hours_settle_the_half_of_the_day():
    hours = {3: ((time(6), time(14)),), 4: ((time(12), time(22)),)}
    assert read("Thursday at 7", hours=hours).times == at("07:00")
    assert read("Friday at 9", hours=hours).times == at("21:00")
    assert read("at 7", hours=hours, pending_date=date(2027, 1, 14)).times == at("07:00")


def test_numeric_dates_follow_the_country():
    assert read("3/4").days.single == date(2027, 3, 4)
    assert read("3/4", country="GB").days.single == date(2027, 4, 3)
    assert read("25/3/27").days.single == date(2027, 3, 25)


@table("""
    the 3:15 => 15:15
    the Thursday one => 01-21
    the day after => 01-22
    an hour later => 16:00
    half an hour earlier => 14:30
    the following week => 01-25..01-31
    make it thirty => 15:30
""")
def test_the_talk_so_far_settles_relative_phrases(text, expected):
    offered = (datetime(2027, 1, 21, 15, 0), datetime(2027, 1, 21, 15, 15))
    when = read(text, asked="confirm", offered=offered, pending_date=date(2027, 1, 21), pending_time=time(15))
    assert brief(when) == expected


@table("""
    next week or the week after => 01-18..01-24|01-25..01-31
    Friday or the day after => 01-15|01-16
    I'm away on the 21st, so the week after => 01-25..01-31
    I'm away all next week, so the week after => 01-25..01-31
    the parts won't be here until the 25th, so after that => 01-26..
    a cut on Friday and a color after that => 01-15
    six weeks after the one on Tuesday => 03-02
    Friday after I drop the kids => 01-15
    I need it taken in for a funeral next Thursday => 01-14..01-20
    the eighteenth wait that's the holiday the nineteenth => 01-19
    she found a cavity on the fifth, and mornings are best => 06:00..11:59
    I don't have class on Tuesday => 01-19
    I've got nothing on tomorrow => 01-14
    he gets out of school at 2 30 => 14:30..
    I get off at noon, so that would be perfect => 12:00
    I start work at eleven, so before that => ..09:30
    tomorrow, and I need to be done by three => 01-14 ..13:30
    Friday, but not too early => 01-15 10:00..
    can I come now => 01-13
    by the end of the month tuesday would be good => 01-19
    we leave on the thirtieth so a few days before say the twenty seventh => 01-27
""")
def test_plain_words_settle_a_role_without_the_model(text, expected):
    assert brief(read(text)) == expected


@table("""
    not this one the following Saturday around ten => 01-23 10:00
    the Saturday after => 01-23
    how about Tuesday the week after => 01-19
    I'm away that day, anything after that => 01-17..
    that's when I leave, so a couple of days before => 01-14
""")
def test_a_step_counts_from_the_day_that_was_offered(text, expected):
    assert brief(read(text, asked="offer_alternative", offered=(datetime(2027, 1, 16, 9),))) == expected


@pytest.mark.parametrize("text", ["I'm off on Fridays", "I don't work Fridays", "she can only bring me on Fridays"])
def test_a_free_day_is_wanted(text):
    assert reader.read(text, Context(NOW, asked="date")).details.when.days == every(4)


@pytest.mark.parametrize("text", ["please cancel my haircut, it's for tomorrow", "I made a booking for tomorrow"])
def test_their_booking_is_known_by_how_they_speak_of_it(text):
    assert read(text).from_days == jan(14)


@table("""
    tomorrow ten thirty => 01-14 10:30
    ten fifteen => 10:15
""")
def test_a_time_may_be_corrected_at_the_question_about_the_name(text, expected):
    assert brief(reader.read(text, Context(NOW, asked="name", pending_time=time(13))).details.when) == expected


def test_a_distant_deadline_leaves_the_day_to_be_asked():
    assert read("I need it for a wedding on April 17th") == When(event=date(2027, 4, 17))


def test_a_position_in_a_list_is_not_a_date():
    assert read("the second", asked="offer_alternative", offered=(NOW, NOW)) == When()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("move my Tuesday appointment to Friday at 3", When(jan(15), at("15:00"), from_days=every(1))),
        ("change my 2 o'clock to 4", When(times=at("16:00"), from_times=at("14:00"))),
        ("push my 3pm back an hour", When(times=at("16:00"), from_times=at("15:00"))),
        ("reschedule from Monday to Wednesday", When(jan(20), from_days=every(0))),
        ("I have an appointment tomorrow, can I come Friday instead", When(jan(15), from_days=jan(14))),
        ("move my Monday appointment at 2 to Friday", When(jan(15), from_days=every(0), from_times=at("14:00"))),
        ("cancel my Tuesday appointment", When(jan(19), from_days=every(1))),
        ("I need to move my appointment on Friday", When(jan(15), from_days=every(4))),
        ("move my appointment to Friday", When(jan(15))),
        ("can I have an appointment on Friday", When(jan(15))),
        ("I can't make my appointment tomorrow, is Monday free", When(jan(18), from_days=jan(14))),
    ],
)
def test_a_move_keeps_the_old_time_apart_from_the_new(text, expected):
    assert replace(in_a_turn(text), event=None, steps=()) == expected


WORDS = (
    "at on in the of to from between and or not no after before next last this week month year weekend days hours "
    "minutes half quarter past am pm noon morning night monday friday february may christmas today 0 00 1 2 12 24 29 "
    "31 99 999 2027 1900 9999 0th 1st 5th 31st 3:30 99:99 2/30 0/0 1.5 0000-00-00 - , . move my later ago within a"
)
TALK = st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.one_of(st.text(), TALK), st.sampled_from(["open", "date", "time", "confirm", "phone"]))
def test_any_text_gets_an_answer_with_no_past_day(text, asked):
    when = read(text, asked=asked)
    for days in when.days.ranges if when.days else ():
        assert days.last is None or days.last >= NOW.date()
