"""Whether the values in a turn repeat what was put to the caller or correct it. Consent rests on this."""

import re
from dataclasses import replace

from receptionist.language.meaning import Context, Details, When
from receptionist.language.patterns import unaccented


def gives_news(details: Details, context: Context) -> bool:
    """A yes may repeat what it agrees to: "yes, with Maria", "yes, that's Jane Doe". Anything else corrects it."""
    when, name = details.when, _letters(context.pending_name or "")
    starts = [(start.date(), start.time()) for start in context.offered] + [
        (context.pending_date, context.pending_time)
    ]
    restates_when = not when.unclear and any(
        (when.days is None or (day is not None and when.days.single == day))
        and (when.times is None or (moment is not None and moment in when.times))
        for day, moment in starts
    )

    def unless_pending(said: str | None) -> str | None:
        return None if _letters(said or "") in (name, name.partition(" ")[0]) and not details.name_spelled else said

    news = replace(
        details,
        when=When() if restates_when else when,
        cues=details.cues - {"also", "instead", "that_one", "new_customer", "returning_customer"},
        services=() if set(details.services) == set(context.pending_services) else details.services,
        staff=None if details.staff == context.pending_staff else details.staff,
        name=unless_pending(details.name),
        name_unsure=False,
        for_name=unless_pending(details.for_name),
        choice=details.choice if len(context.offered) > 1 else None,
        intake=(),
    )
    return news != Details()


def _letters(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unaccented(name).replace("'", "")))
