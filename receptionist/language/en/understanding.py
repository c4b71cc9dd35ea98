"""One utterance in, one `Understanding` out.

Values are lifted out of the text one kind at a time (e-mail, numbers, names, a choice), so that what is left can be
read for days and times without "April Smith" or a phone number getting in the way.
"""

import re
from dataclasses import replace

from receptionist.language.en import intents
from receptionist.language.en.answers import YES_OR_NO_QUESTIONS, agrees_then_remarks, read_answer
from receptionist.language.en.choices import points_at_an_option, read_choice
from receptionist.language.en.cues import read_change, read_cues, read_minutes_late
from receptionist.language.en.digits import read_numbers
from receptionist.language.en.emails import read_email
from receptionist.language.en.gist import gist
from receptionist.language.en.name_words import Named
from receptionist.language.en.names import read_name
from receptionist.language.en.other_people import read_other_person, read_unknown_staff
from receptionist.language.en.parties import read_party
from receptionist.language.en.questions import names_a_topic, read_question
from receptionist.language.en.repeats import fit_first_visit, read_repeat
from receptionist.language.en.restating import news_in, restated_name, without_restated
from receptionist.language.en.scopes import read_scope
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import clauses, phrases, plain, tidy
from receptionist.language.en.unfinished import trails_off
from receptionist.language.en.when import read_when
from receptionist.language.meaning import Answer, Context, Cue, Field, Intent, Understanding, When

_ASKS_FOR_TIMES: frozenset[Cue] = frozenset({"availability", "earliest", "latest", "usual", "right_after"})
_WANTS_SERVICE = phrases(r"(?:like|need|want|get|in for)(?: to (?:get|have))? (?:an? |some |my )?(?:\w+ )?_service_")
_INQUIRES = phrases(r"know|how|price|cost|if i (?:want|need|get)|do i|where")
_ELSEWHERE = phrases(
    r"(?:can|could) (?:it|that) be|(?:at the|^the) (?!exact|full|salon|office|shop)\w+ (?:location|branch)$"
)
_OPEN_QUESTIONS = ("open", "anything_else")


def understand(text: str, context: Context) -> Understanding:
    whole = tidy(text)
    text = gist(whole, context)
    email, rest = read_email(text, context.asked)
    repeat, rest = read_repeat(rest, context)
    numbers = read_numbers(rest, context)
    party, rest = read_party(numbers.rest, context)
    other = Named(rest) if party else read_other_person(rest, context)
    caller = read_name(other.rest, context)
    rest = _without_business_name(caller.rest, context)
    words = plain(rest)

    services = find_terms(words, context.services, "_service_", asked=context.asked == "service", people=False)
    staff = find_terms(services.masked, context.staff, "_staff_", asked=context.asked == "staff", people=True)
    cues = read_cues(staff.masked, text, context.asked)
    choice, when = _read_choice_and_when(rest, words, cues, context)
    if choice is not None:
        cues -= {"earlier", "later", "earliest", "latest"}
    scope = read_scope(staff.masked, context.asked)
    if scope:
        cues -= {"later", "keep"}
    if repeat:
        when = fit_first_visit(when, repeat, context)
        cues -= {"just_once", "same_time", "same_day"}
    question = read_question(rest)
    if question.topic in ("services", "phone", "address") and "anything" not in words and when == When():
        cues.discard("availability")
    heard = Understanding(
        when=when,
        cues=frozenset(cues),
        services=services.wanted,
        staff=staff.wanted[-1] if staff.wanted else None,
        not_staff=staff.refused,
        unknown_staff=None
        if staff.wanted or staff.refused or services.masked == "_service_"
        else read_unknown_staff(rest, context),
        name=caller.name or restated_name(words, context),
        name_spelled=caller.spelled,
        name_unsure=caller.unsure,
        for_name=other.name,
        for_relation=other.relation,
        party=party,
        repeat=repeat,
        scope=None if repeat else scope,
        phone=numbers.phone,
        email=email,
        digits=numbers.digits,
        reference=numbers.reference,
        choice=choice,
        change=_read_change(words, when, context),
        topic=question.topic,
        question=question.words,
        minutes_late=read_minutes_late(words) if "running_late" in cues else None,
        unfinished=numbers.partial
        or (not (numbers.phone or numbers.reference or caller.spelled) and trails_off(text, context.asked))
        or (caller.spelled and len(caller.name or "") < 3),
    )
    if _asks_for_a_time(heard, context):
        heard = replace(heard, topic=None, question=None)
    intent = "emergency" if intents.is_emergency(plain(whole)) else _read_intent(staff.masked, heard, context)
    heard = replace(heard, intent=intent)
    if _wants_unknown_service(staff.masked, heard, context):
        heard = replace(heard, intent="question", topic="services", question=text)
    if not _keeps_question(heard):
        heard = replace(heard, topic=None, question=None)
    if services.undecided and heard.intent != "question":
        heard = replace(heard, services=())  # so that the caller is asked which
    statement = question.statement if heard.topic else words
    corrects = _corrects(news_in(heard, context), context) or bool(services.refused) or len(staff.wanted) > 1
    corrects = corrects or services.undecided or text != whole  # what was skipped might have taken a yes back
    heard = replace(heard, answer=_read_answer(rest, statement, heard, context, corrects=corrects))
    if heard.answer and heard.intent in ("lookup", "cancel", "reschedule") and context.asked == "open":
        heard = replace(heard, answer=None)
    return replace(heard, unsure=_is_unsure(heard, words))


def _read_change(words: str, when: When, context: Context) -> Field | None:
    change = read_change(words, context.asked)
    # "Change the time to Friday" gives the new value, and leaves the hour alone.
    names_a_day_for_it = when.days and not when.times and re.search(r"\btime to\b", words)
    return None if change == "time" and names_a_day_for_it else change


def _read_answer(text: str, statement: str, heard: Understanding, context: Context, *, corrects: bool) -> Answer | None:
    words, statement = (without_restated(part, context) for part in (plain(text), statement))
    answer = read_answer(words, statement, heard.when, context, corrects=corrects, alone=heard == Understanding())
    if answer == "yes" or corrects or context.asked not in YES_OR_NO_QUESTIONS:
        return answer
    parts = [without_restated(part, context) for clause in clauses(text) if (part := plain(clause))]
    return "yes" if agrees_then_remarks(parts, heard.when, context) else answer


def _wants_unknown_service(words: str, heard: Understanding, context: Context) -> bool:
    """ "Can I get a massage?", where none is on the list, is best answered with the list."""
    return (
        bool(context.services)
        and context.asked in _OPEN_QUESTIONS
        and heard.intent in (None, "book", "question", "greeting")
        and heard.topic in (None, "other")
        and not heard.services
        and heard.when == When()
        and intents.asks_for_a_thing(words)
        and not names_a_topic(words)
    )


def _without_business_name(text: str, context: Context) -> str:
    """So that "is this Maria's Cuts?" asks neither for Maria nor for a cut."""
    parts = re.findall(r"[^\W_]+", context.business_name.replace("&", " and "))
    if len(parts) < 2 or any(
        plain(context.business_name) == plain(name) for term in context.staff for name in term.names
    ):
        return text
    name = r"\W*".join("(?:and|&)" if part.lower() == "and" else re.escape(part) for part in parts)
    return re.sub(rf"(?i)(?:\bis (?:this|that) )?\b{name}\b", " ", text)


def _read_choice_and_when(text: str, words: str, cues: set[Cue], context: Context) -> tuple[int | None, When]:
    if chosen := read_choice(words, context):
        # What remains may still name a day: "the second one, but on Friday".
        return chosen[0], read_when(chosen[1], context) if chosen[1] else When()
    if points_at_an_option(words, context):
        return None, When()
    if "running_late" in cues or "hold_on" in cues:
        text = re.sub(r"(?i)\b\w+[- ](?:minutes?|mins?|seconds?|sec|moment)\b", " ", text)
    return None, read_when(text, context)


def _read_intent(words: str, heard: Understanding, context: Context) -> Intent | None:
    cues, asked = heard.cues, context.asked
    if intent := intents.about_the_call(words):
        return intent
    if cues & {"slower", "faster"}:
        return "change_speed"
    has_details = heard.when != When() or bool(heard.services or heard.staff) or heard.choice is not None
    has_details = has_details or bool(heard.repeat or heard.party or heard.scope or "just_once" in cues)
    task = intents.read_task(words, asked)
    # "Never mind, make it Friday" goes on; "what's your cancellation policy?" only asks.
    if task == "abandon" and (has_details or "keep" in cues or "start_over" in cues):
        task = None
    if task and heard.topic and _only_asks_about(task, words, heard):
        task = None
    if task:
        return task
    known_topic = heard.topic not in (None, "other")
    if intents.asks_to_repeat(words) and not known_topic and not has_details:
        return "repeat"
    if cues & {"running_late", "keep"} or ("presence" in cues and (heard.topic or asked != "open")):
        return None
    return _implied_intent(words, heard, asked, has_details=has_details)


def _implied_intent(words: str, heard: Understanding, asked: str, *, has_details: bool) -> Intent | None:
    """What is meant when no verb names a task: "a haircut", "anything on Friday?", "how much is it?"."""
    wish = _WANTS_SERVICE.search(words)
    if wish and asked in _OPEN_QUESTIONS and not _INQUIRES.search(words[: wish.end()]):
        return "book"
    if heard.topic not in (None, "other"):
        return "question"
    if (heard.repeat or heard.party) and asked in _OPEN_QUESTIONS:
        return "book"
    if "availability" in heard.cues or (
        heard.cues & _ASKS_FOR_TIMES
        and asked in _OPEN_QUESTIONS
        and (has_details or not heard.topic or "you" in words.split())
    ):
        return "book"
    if asked in _OPEN_QUESTIONS and heard.when != When() and not heard.topic and intents.proposes_a_time(words):
        return "book"
    is_small_talk = intents.read_pleasantry(re.sub(r"^(?:hi|hello|hey) ", "", plain(heard.question or "")), asked)
    if heard.topic and (not is_small_talk or names_a_topic(words)):
        return "question"
    if (heard.services or heard.staff) and asked in _OPEN_QUESTIONS and not intents.mentions_own_booking(words):
        thanks_them = re.search(r"\b(?:thanks?|thank you|bye|hi|hello|hey) (?:for the )?(?:_staff_|_service_)$", words)
        if not thanks_them:
            return "book"
    pleasantry = intents.read_pleasantry(words, asked)
    return None if pleasantry == "greeting" and (has_details or len(words.split()) > 9) else pleasantry


def _only_asks_about(task: Intent, words: str, heard: Understanding) -> bool:
    """Whether the task's verb stands inside a question on terms: "do I need an appointment?"."""
    on_terms = re.search(
        r"\b(?:do i (?:need|have to)|how (?:much|far|long)|what (?:happens|if)|policy|fee|charged?|rules|(?:what"
        r"|anything) (?:do|should) i (?:bring|wear|expect|prepare)"
        r"|if i (?:need to |have to )?cancel)\b",
        plain(heard.question or ""),
    )
    return (
        bool(on_terms)
        and task != "lookup"
        and intents.read_task(read_question(words).statement, "open") is None
        and (task != "book" or not heard.services or "book" not in words.split())
    )


def _keeps_question(heard: Understanding) -> bool:
    """A request in the form of a question ("when is my appointment?") has no topic."""
    if heard.topic != "other" or heard.intent == "question":
        return heard.intent not in ("are_you_a_bot", "emergency")
    asked = plain(heard.question or "")
    is_request = intents.read_task(asked, "open") or read_cues(asked, "", "open")
    return (
        heard.intent in ("book", "cancel", "reschedule", "lookup")
        and not is_request
        and "availability" not in heard.cues
    )


def _asks_for_a_time(heard: Understanding, context: Context) -> bool:
    """In mid-booking, a question that names a time and no subject of its own puts that time forward."""
    vague = heard.topic == "other" and not names_a_topic(plain(heard.question or ""))
    return (
        vague
        and (heard.when != When() or bool(heard.repeat or heard.party or heard.scope))
        and context.asked not in _OPEN_QUESTIONS
    )


def _corrects(heard: Understanding, context: Context) -> bool:
    """Whether anything was said that a yes cannot stand beside."""
    if heard.cues & {"retraction", "hold_on", "start_over", "keep", "not_me"} or heard.change:
        return True
    if heard.intent in ("emergency", "human", "repeat", "abandon", "are_you_a_bot", "change_speed"):
        return True
    if context.asked not in YES_OR_NO_QUESTIONS:
        return False
    if heard.repeat or heard.party or heard.scope or _ELSEWHERE.search(plain(heard.question or "")):
        return True
    asks_about_it = heard.topic in ("price", "duration", "services")
    if heard.topic == "services" and heard.when == When():
        heard = replace(heard, cues=heard.cues - {"availability"})  # of a service, not of a time
    return bool(
        (heard.unfinished and not (heard.question or "").endswith("?"))
        or heard.cues
        or (heard.services and not asks_about_it)
        or heard.staff
        or heard.not_staff
        or heard.unknown_staff
        or heard.name
        or heard.for_name
        or heard.for_relation
        or heard.phone
        or heard.digits
        or heard.email
        or heard.reference
        or (heard.choice is not None and len(context.offered) > 1)
    ) and heard.cues != {"backchannel"}


def _is_unsure(heard: Understanding, words: str) -> bool:
    if heard.intent in ("greeting", "thank_you") and len(words.split()) > 7:
        heard = replace(heard, intent=None)
    return replace(heard, unfinished=False) == Understanding() or (
        (heard.intent, heard.topic) == ("question", "other") and not heard.answer
    )
