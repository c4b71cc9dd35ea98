"""Spanish phrases of time, written out in the English that the rules for days, times, repeats and choices read.

"El viernes a las cinco menos cuarto" becomes "friday at quarter to 5". So both languages share one calendar arithmetic,
and a turn that mixes them is read whole. Each word keeps its place, so that the model's roles still apply to it.
"""

import re
from calendar import monthrange
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import time
from functools import lru_cache

from calendar_core.constraints import TimeWindow
from receptionist.language.en import when as english
from receptionist.language.en.when import tokens
from receptionist.language.es.text import MONTHS, WEEKDAYS, in_digits, plain
from receptionist.language.meaning import Context, When
from receptionist.language.model.tagger import Tagged
from receptionist.language.patterns import unaccented

Match = re.Match[str]

_TOKEN = re.compile(r"\d+(?:[:./-]\d+)*(?:st|nd|rd|th)?|[^\W\d_]+(?:'[a-z]+)?|[,.;?!/$€%-]")
# What has been rewritten is in capitals, so that no later rule takes it for Spanish.
_WEEKDAY, _MONTH = tokens.WEEKDAY.upper(), tokens.MONTH.upper()
_HOUR = r"(?:2[0-4]|[01]?\d)"
_CLOCK = rf"(?:(?:QUARTER|\d+ MINUTES) TO )?{_HOUR}(?::\d\d)?"
_UNIT = "(?:DAYS?|WEEKS?|MONTHS?|YEARS?|HOURS?|MINUTES)"
_PERIOD = f"(?:WEEKEND|WEEK|MONTH|YEAR|{_WEEKDAY}|{_MONTH}|SUMMER|SPRING|FALL|WINTER)"
_NOT_COUNTED = rf"(?! (?:{_UNIT}|personas|veces|citas|nin[oa]s|hij[oa]s|TIMES|%))"
_NO_DATE = rf"(?! (?:de )?{_MONTH}){_NOT_COUNTED}"
_A_DAY = rf"(?:{_WEEKDAY}|hoy|TODAY|TOMORROW|NEXT|THIS|COMING|THE DAY|(?:ON )?THE \d+TH|\d+TH|{_MONTH})"
_ONE_DAY = rf"(?:{_WEEKDAY}|hoy|TOMORROW|\d\d? de {_MONTH})"
_NTH = {"primer": "FIRST", "segund": "SECOND", "tercer": "THIRD", "cuart": "FOURTH", "ultim": "LAST"}

_WORDS = {
    **dict(zip(WEEKDAYS, tokens.WEEKDAYS, strict=True)),
    **{rf"{day[:3]}(?: \.)?": name for day, name in zip(WEEKDAYS, tokens.WEEKDAYS, strict=True) if day != "martes"},
    **dict(zip(MONTHS, tokens.MONTHS, strict=True)),
    **{
        rf"(?:(?<=\d )|(?<=de )){name[:3]}(?: \.)?|{name[:3]}(?: \.)?(?= \d)": month
        for name, month in zip(MONTHS, tokens.MONTHS, strict=True)
    },
    "(?<=de )(?:sept|set)": "september", "sabados": "saturdays", "domingos": "sundays", "fines de semana": "weekends",
    "fin de semana": "weekend", "(?:entre|dias? de(?: entre)?) semana|dias (?:de diario|laborables)": "weekdays",
    "dias? (?:habil|laborable)(?:es)?": "business days", "dia": "day", "dias": "days", "semana": "week",
    "semanas": "weeks", "mes": "month", "meses": "months", "ano": "year", "anos": "years", "minutos?|mins?": "minutes",
    "veces|sesiones": "times", "verano": "summer", "primavera": "spring", "otono": "fall", "invierno": "winter",
}  # fmt: skip
_HOLIDAYS = {
    "noche ?buena|vispera de navidad": "christmas eve", "navidad": "christmas", "noche ?vieja": "new years eve",
    "ano nuevo": "new years day", "dia de (?:los )?reyes": "6th of january", "san valentin": "valentines day",
    "(?:dia de )?accion de gracias": "thanksgiving", "viernes santo": "good friday", "viernes negro": "black friday",
    "(?:domingo de )?pascua": "easter", "dia de (?:los )?muertos": "2th of november", "dia del padre": "fathers day",
    "dia de todos los santos": "1th of november", "dia (?:internacional )?de los trabajadores": "1th of may",
}  # fmt: skip
_LAST_WORDS = {
    "hoy": "today", "ayer|anoche": "yesterday", "entre": "between", "y|e": "and", "o|u": "or", "ni": "nor",
    "no mas tarde del?|a mas tardar|como (?:muy tarde|maximo)": "no later than", "mas tarde": "later",
    "mas temprano|mas pronto": "earlier", "despues del?|luego del?|pasad[ao]s?(?= \\d)|pasando": "after",
    "antes del?": "before", "despues": "later", "antes": "earlier", "en adelante": "onwards",
    "a partir del?": "any time from", "empezando|comenzando": "starting", "desde": "from", "hasta": "until",
    "en (?:vez|lugar) del?": "instead of", "menos|excepto|salvo": "except",
    "mejor(?: dicho)?|digo|perdon|quise decir|mas bien": "i mean", "tambien": "too", "con": "with", "ahora": "now",
    "pero": "but", "por favor": "please", "cada": "every", "durante": "for", "temprano|tempranito": "first thing",
    "quiero|quisiera|queria|necesito": "want", "suelo|normalmente|vengo": "usually",
    "indefinidamente|para siempre|sin fin": "indefinitely", "en": "in", "para|por": "for", "del?": "of", "a|al": "at",
    # The rules take a day for a deadline, or a time for the end of something, only beside a word that bears it out.
    "boda|me caso|se casa|nos casamos": "wedding", "viaje|viajo|viajamos|vuelo|vacaciones|crucero": "trip",
    "me voy|nos vamos|se va|salimos": "leaving", "vence|caduca|expira": "expires", "list[oa](?= FOR)": "ready",
    "fiesta|bautizo|comunion|graduacion|cumpleanos|quinceanera|entrevista|evento|fotos|concierto": "event",
    "salgo|sale|salen|termino|termina|acabo|acaba|me desocupo|regreso|regresamos|vuelvo|volvemos": "finish",
    "fui|fue|fuimos|vine|vino|estuve|estuvo|estuvimos|hicieron|tuve": "was",
    "el|la|los|las": "", "una?": "a", "son|he|(?<!AT )ten|come|mar|once|dice": "so",
}  # fmt: skip


def _numeric_date(found: Match) -> str:
    """The day comes first in Spanish, wherever it is spoken."""
    day, month = (int(found[2]), int(found[1])) if int(found[2]) > 12 else (int(found[1]), int(found[2]))
    year = f" {'20' * (len(found[3]) == 2)}{found[3]}" if found[3] else ""
    return f"{day}TH OF {tokens.MONTHS[month - 1].upper()}{year}" if 0 < month <= 12 else found[0]


def _past_the_hour(found: Match) -> str:
    minutes = {"media": "30", "cuarto": "15", "3 cuartos": "45"}.get(found[2], found[2])
    return f"las {found[1]}:{minutes:0>2}"


def _in_minutes(found: Match) -> str:
    return f"{60 * int(found[1] or 1) + (30 if found[2] == 'media' else 15)} MINUTES"


def _half_of_a_month(found: Match) -> str:
    month = tokens.MONTHS.index(found[2].lower()) + 1
    first, last = (1, 15) if found[1] == "primera" else (16, monthrange(2001, month)[1])
    return f"FROM {first}TH OF {found[2]} TO {last}TH OF {found[2]}"


def _without_a_pause(found: Match) -> str:
    return found[0] if " no " in found.string else f"{found[1]} {found[2]}"


def _each(words: dict[str, str]) -> list[tuple[str, str]]:
    return [(spanish, gloss.upper()) for spanish, gloss in words.items()]


_STEPS: list[tuple[str, str | Callable[[Match], str]]] = [
    # Words of time that name none.
    (r"buen[oa]s? (?:dias?|tardes?|noches?)|(?:buen|feliz|lindo|bonito|excelente) (?:fin de semana|\w+)", ","),
    (r"(?:(?<=^ )|(?<=gracias )|(?<=[,.] ))hasta manana(?= $| [,.!])|hoy en dia|todo por hoy|(?:un|1) segundo", ","),
    (r"(?:con|soy|llamo|senora?|doctora?) (?:julio|abril|domingo)", "WITH"),
    (r"(?<=\d )([ap]) (?:\. )?m(?: \.)?|([ap])m", lambda found: f"{found[1] or found[2]}m".upper()),
    *_each(_HOLIDAYS),
    (r"(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)", _numeric_date),
    (r"(\d\d?)\.(\d\d?)\.(\d{4})", _numeric_date),
    (r"(\d\d?)/(\d\d?)()", _numeric_date),
    (r"(?<=el )(\d\d?)[-.](\d\d?)()", _numeric_date),
    (r"(0?[1-9]|1[0-2]) ?[./] ?(20\d\d)", r"\1 / \2"),
    (r"(\d\d?) (?:ro|ero|er|do|to|vo|mo|º)", r"\1"),
    *_each(_WORDS),
    # Parts of the day. "Mañana" is the morning only after an article.
    (r"(?<=manana )(o|no|no ,|, no ,) pasado(?! manana)", r"\1 pasado manana"),
    (r"(?<=^ )pasado(?= $| [.,]| a las| por la| en la)", "pasado manana"),
    (r"la (manan|noche|tarde)c?ita", lambda found: f"la {found[1].replace('manan', 'manana')}"),
    (r"pasado manana", "THE DAY AFTER TOMORROW"),
    (r"anteayer|antier|antes de ayer", "2 DAYS AGO"),
    (r"(?:el )?DAY de (hoy|manana)", r"\1"),
    (r"medio DAY", "mediodia"),
    (r"(?:a )?media manana", "MID MORNING"),
    (r"(?:a )?media tarde", "AT 5 PM"),
    (r"(?:a )?primeras? horas? de la tarde|temprano (?:en|por) la tarde", "EARLY AFTERNOON"),
    (r"(?:a )?ultimas? horas? de la manana|al final de la manana", "LATE MORNING"),
    (
        r"(?:a )?ultimas? horas? de la tarde|al final de la tarde|(?:en|por) la tarde noche|al (?:atardecer|anochecer)",
        "EVENING",
    ),
    (r"(?:en cuanto|apenas|nada mas|cuando) (?:abran?|abrir|abrais)", "FIRST THING"),
    (r"(?:a )?primeras? horas?(?: de la manana)?|(?:muy )?temprano (?:en|por) la manana", "FIRST THING"),
    (r"(?:a )?ultima hora|al final del DAY|antes de (?:que cierren|cerrar)", "END OF THE DAY"),
    (r"esta manana", "TODAY IN THE MORNING"),
    (r"esta tarde", "TODAY IN THE AFTERNOON"),
    (r"esta noche", "TODAY AT NIGHT"),
    (r"(?:(?:por|en|de|a|durante|para) )?(?:las? mananas?)|(?<=\d )de manana(?= $)", "IN THE MORNING"),
    (r"(?:(?:por|en|de|a|durante|para) )?las? tardes?|de tarde", "IN THE AFTERNOON"),
    (r"(?:(?:por|en|de|a|durante|para) )?las? noches?|de noche", "AT NIGHT"),
    (r"de la madrugada", "AM"),
    (r"(?:por la|en la|de) madrugada", "BEFORE 7 AM"),
    (r"manana", "TOMORROW"),
    (rf"(TOMORROW|hoy|{_WEEKDAY}) (tarde|noche)", lambda at: f"{at[1]} {'AFTERNOON' if at[2] == 'tarde' else 'NIGHT'}"),
    (r"(despues|antes) (?:de comer|de almorzar|de la comida|del almuerzo)", r"\1 de LUNCH"),
    (r"(?:a la )?hora (?:de comer|de la comida|del almuerzo|del lonche)", "LUNCH TIME"),
    (
        r"despues (?:del trabajo|de trabajar)|(?:saliendo|al salir|cuando salga) (?:del trabajo|de trabajar)",
        "AFTER WORK",
    ),
    (r"(?:despues|saliendo) (?:de la escuela|de clases?|del cole(?:gio)?)", "AFTER SCHOOL"),
    # Lengths.
    (r"(?<!las )(?:(\d) |una )?horas? y (media|cuarto)", _in_minutes),
    (r"(?:una )?WEEK y media", "10 DAYS"),
    (r"(?:un )?MONTH y medio", "6 WEEKS"),
    (r"(?:una )?media hora", "30 MINUTES"),
    (r"un cuarto de hora", "15 MINUTES"),
    (r"un par de", "2"),
    (rf"una? (?=hora |{_UNIT} )(\w+)", r"1 \1"),
    (rf"({_WEEKDAY}) (1[3-9]|2\d|3[01])(?= IN THE )", r"\1 THE \2TH"),  # no hour past twelve is "in the morning"
    (r", (?=cerca de las|alrededor de las|sobre las|como a las|a eso de las)(\w+)", r"\1"),
    # The clock.
    (r"la una|la 1", "las 1"),
    (r"una (?=y media |y cuarto |y [1-5]\d |menos |IN THE |PM )(\w+)", r"1 \1"),
    (rf"(las|a|de) ({_HOUR})(?:\.| h )([0-5]\d)", r"\1 \2:\3"),
    (rf"(las {_HOUR}(?::\d\d)?|\d+:\d\d) (?:horas?|hrs?|hs?|en punto)", r"\1"),
    (rf"({_HOUR}) (?:hrs|hs?|en punto)", r"las \1"),
    (rf"(?<!en )(?<!de )({_HOUR}) horas (del? (?:\w+ )?(?:{_WEEKDAY}|hoy|TOMORROW|\d+))", r"las \1 \2"),
    (r"(\d+) horas?", r"\1 HOURS"),
    (rf"({_HOUR}) ([AP]M) ((?:y|menos) (?:media|cuarto))", r"\1 \3 \2"),
    (rf"(?:(?<=de )|(?<= a ))(1[0-2]|\d) (15|30|45){_NO_DATE}", r"\1:\2"),
    (rf"(?:las )?({_HOUR}) y (media|cuarto|3 cuartos)", _past_the_hour),
    (rf"(?<!entre )las ({_HOUR}) (?:y|con) ([0-5]?\d)(?: MINUTES)?{_NO_DATE}", _past_the_hour),
    (rf"(?<!entre )(?<!las )(?<!el )(?<!\d )(1[0-2]|\d) y (15|20|30|40|45){_NO_DATE}", _past_the_hour),
    (rf"las ({_HOUR}) ([0-5]\d){_NO_DATE}", _past_the_hour),
    (rf"(?:las )?({_HOUR}) menos (?:un )?cuarto", r"las QUARTER TO \1"),
    (rf"(?:las )?({_HOUR}) menos (\d\d?)(?: MINUTES)?", r"las \2 MINUTES TO \1"),
    (rf"(?:al |(?:a |las )?(?:un )?)cuarto para (?:las )?({_HOUR})", r"a las QUARTER TO \1"),
    (
        rf"(?<!el )(?<!de las )(?<!DAY )(?:a las |al? |faltando )?(5|10|15|20|25)(?: MINUTES)? para las ({_HOUR})",
        r"a las \1 MINUTES TO \2",
    ),
    (rf"({_CLOCK}) (?:del mediodia|del DAY)", r"\1 PM"),
    (r"(?:el )?mediodia", "las NOON"),
    (r"(?:la )?media ?noche", "las MIDNIGHT"),
    (
        rf"(?:a )?las ({_CLOCK}) (?:y (?:pico|algo)|pasad(?:it)?as)|pasad(?:it)?as las ({_CLOCK})",
        r"despues de las \1\2",
    ),
    (rf"(?:a )?las ({_HOUR}) menos algo", r"antes de las \1"),
    (rf"de las ({_CLOCK}) (?:para|hacia) (?:arriba|adelante|alla)", r"a partir de las \1"),
    (rf"de las ({_CLOCK}) (?:para|hacia) (?:abajo|atras)", r"antes de las \1"),
    (r"(?:a mas tardar|como (?:muy tarde|maximo)|maximo|no mas tarde de)(?: a| para)? las", "NO LATER THAN las"),
    (r"(?:como (?:muy pronto|muy temprano|minimo)|minimo)(?: a)? las", "a partir de las"),
    (r"de (?:aqui|ahora|ahorita) (?:a|hasta) las", "hoy antes de las"),
    (r"(?:de|desde) (?:aqui|ahora|ahorita) (?:al|hasta el)", "FROM NOW UNTIL el"),
    (r"(?:como a|a eso de|alrededor del?|cerca del?|sobre|hacia|tipo|por ahi de|como) las", "AROUND las"),
    (rf"las ({_HOUR})(?! MINUTES| [AP]M| IN THE| AT NIGHT){_NOT_COUNTED}", r"las \1 OCLOCK"),
    (
        rf"(de|desde|entre) ({_CLOCK}(?: [AP]M| IN THE \w+)?) (a|hasta|y) (?:las )?({_CLOCK})(?: HOURS)?{_NO_DATE}",
        r"\1 las \2 \3 las \4",
    ),
    (rf"(entre las {_CLOCK}(?: OCLOCK| [AP]M)?) a", r"\1 y"),
    (rf"(de las {_CLOCK}(?: OCLOCK| [AP]M)?) a (\d\S*)", r"\1 a las \2"),
    (
        rf"(?<!a )(?<!las )(?<!de )(?<!desde )(?<!el )(?<!del )(?<!DAY )((?:las )?{_CLOCK}(?: OCLOCK"
        rf"| [AP]M)?) a (?:las )?({_CLOCK}){_NO_DATE}",
        r"FROM \1 TO \2",
    ),
    # Moves, and the booking that they start from.
    (
        r"(?:cambi|mov|muev|pas(?=ar|a la|e)|reprogram|reagend|recorr|aplaz|pospon)(?:ar|er|a|e|o)(?:me)?(?:l[ao])?",
        "MOVE",
    ),
    (
        r"(?:(?:mi|la) (?:cita|reserva|reservacion|turno)|(?<=MOVE )la) (?:que tengo(?: para)?|del?|es)(?: el)?",
        "MY APPOINTMENT ON",
    ),
    (r"(MOVE(?: \S+){0,12}?) (?:al|para(?: el)?|por el)", r"\1 TO el"),
    (r"(MOVE(?: (?:mi|la) (?:cita|hora|reserva))?) a", r"\1 TO"),
    (
        r"(?<!despues )(?<!antes )(?<!partir )(del?|desde"
        rf"|ON) (las (?:{_CLOCK}|NOON)(?: OCLOCK| [AP]M| IN THE \w+)?) al? (?=las)(\w+)",
        lambda at: f"{'AT' if at[1] == 'ON' else 'FROM'} {at[2]} TO {at[3]}",
    ),
    (r"ON las", "AT las"),
    # Days.
    (r"de (hoy|TOMORROW) en (8|15)(?: DAYS)?", lambda at: f"{int(at[2]) // 7} WEEKS FROM {at[1]}"),
    (rf"(?:del? |de este |este )?({_WEEKDAY}) en (8|15)(?: DAYS)?", lambda at: f"{int(at[2]) // 7} WEEKS FROM {at[1]}"),
    (rf"(?:la )?(primera|segunda|ultima) quincena de ({_MONTH})", _half_of_a_month),
    (r"(?:la )?vispera (del?)", r"1 DAY antes \1"),
    (r"el DAY primero|(?<=para )el primero(?! que)", "el 1"),
    # "Este viernes no, el otro" turns down the one day that it names.
    (
        rf"(?:no este ({_WEEKDAY})|(?:este|el) ({_WEEKDAY})(?: que viene)?(?: ,)? no(?: este)?)(?: ,)?(?: sino)? el"
        r" (?:otro|siguiente|que sigue)(?= $| [,.]| a las| IN | por favor)",
        r"1 WEEK FROM \1\2",
    ),
    (
        r"(?:no esta WEEK|esta WEEK no)(?: ,)?(?: sino)? la (?:otra|siguiente|proxima|que (?:viene|sigue|entra))",
        "NEXT WEEK",
    ),
    (r"cada (8|15) DAYS", lambda found: f"EVERY {int(found[1]) // 7} WEEKS"),
    (r"dentro de (?:l[oa]s )?(?:proxim|siguient)\w+", "WITHIN"),
    (r"dentro de|de aqui a", "en"),
    (rf"(\d+ {_UNIT}) (?:a partir de|desde) (?:ahora|hoy)", r"\1 FROM NOW"),
    (rf"hace (\d+ {_UNIT})", r"\1 AGO"),
    (r"(?:en )?(?:l[oa]s )?(?:(?:proxim|siguient)\w+s (\d+)|(\d+) (?:proxim|siguient)\w+s)", r"THE NEXT \1\2"),
    (rf"(?:en )?l[oa]s (\d+ {_UNIT}) (?:siguientes|proxim[oa]s|que vienen)", r"THE NEXT \1"),
    (r"WEEK que (?:va|empieza|comienza) d?el", "WEEK OF"),
    (
        r"(?:l[oa]s )?proxim[oa]s (DAYS|WEEKS|MONTHS)|en (?:un[oa]s(?: poc[oa]s| cuant[oa]s)?|est[oa]s) (DAYS|WEEKS)",
        r"THE NEXT FEW \1\2",
    ),
    (r"(?:el |al )?(?:DAY siguiente|siguiente DAY|proximo DAY)", "THE NEXT DAY"),
    (r"(?:el )?DAY (?:anterior|antes)(?! de)", "THE DAY BEFORE"),
    (rf"(?:este )?proxim[oa] ({_WEEKDAY})|({_WEEKDAY}) (?:proximo|que viene|que entra)", r"COMING \1\2"),
    (
        rf"proxim[oa] ({_PERIOD})|({_PERIOD}) (?:proxim[oa]|que viene|que entra|entrante)|(?<=la )otra (WEEK)",
        r"NEXT \1\2\3",
    ),
    (rf"siguiente ({_PERIOD})|({_PERIOD}) (?:siguiente|que sigue)", r"FOLLOWING \1\2"),
    (rf"pasad[oa] ({_PERIOD})|({_PERIOD}) pasad[oa]", r"LAST \1\2"),
    (rf"est[ae] (?:mism[oa] )?({_PERIOD}|COMING|NEXT)|({_PERIOD}) (?:actual|en curso)", r"THIS \1\2"),
    (rf"(?:es[ae](?: mism[oa])?|mism[oa]) ({_PERIOD})", r"THAT \1"),
    # The edge of one day is a time, where the edge of a month is some days.
    (rf"(?:a |al )?(?:principios?|comienzos?|inicios?) del? (?={_ONE_DAY})(\w+)", r"IN THE MORNING el \1"),
    (rf"(?:a |al )?(?:finales|final) del? (?={_ONE_DAY})(\w+)", r"END OF THE DAY el \1"),
    (r"(?:a |al |el )?(?:principios?|comienzos?|inicios?|primeros) del?", "THE BEGINNING OF"),
    (r"(?:a |la )?(?:mediados|mitad) del?", "THE MIDDLE OF"),
    (r"(?:a |al |el )?(?:finales|fines|final|fin|ultimos) del?", "THE END OF"),
    (r"(?:el )?resto del?|lo que (?:queda|resta) del?", "THE REST OF"),
    (r"OF (?:la )?(WEEK|MONTH|YEAR|DAY)", r"OF THE \1"),
    (rf"(?:el )?MONTH de ({_MONTH})", r"\1"),
    (rf"primero (?=de {_MONTH}|del? (?:NEXT |THIS |cada )?MONTH)(\w+)", r"1 \1"),
    (r"(primer|segund|tercer|cuart|ultim)[oa]? (?=[A-Z]{3})(?!IN |AT )(\w+)", lambda at: f"THE {_NTH[at[1]]} {at[2]}"),
    (
        r"(?:la|el) (primer|segund|tercer|cuart|ultim)[oa](?: opcion| cita| hora)?(?! vez| que| disponible)",
        lambda at: f"THE {_NTH[at[1]]} ONE",
    ),
    (r"(?:la )?(?:opcion|numero) (\d)", r"OPTION \1"),
    (
        r"(?:la|el) (?:de )?mas (tempran[oa]|pronto|tarde)",
        lambda at: f"THE {'LATER' if at[1] == 'tarde' else 'EARLIER'} ONE",
    ),
    (r"(?:la|el) de(?:l| en) medio", "THE MIDDLE ONE"),
    (r"(?:la|el) IN THE (MORNING|AFTERNOON)", r"THE \1 ONE"),
    (r"(el|del|al|proximo) DAY (\d\d?)", r"\1 \2"),
    (r"proximo (\d\d?)", r"\1"),
    (rf"(?<!las )(\d\d?) (?:de )?({_MONTH})", r"\1TH OF \2"),
    (rf"({_MONTH}(?: \d\d?)?) (?:del? )?(?:YEAR )?((?:19|20)\d\d)", r"\1 \2"),
    (rf"({_WEEKDAY}) (?:, )?(?:DAY )?(\d\d?)(?! [AP]M| IN THE| OCLOCK| - | a \d){_NOT_COUNTED}", r"\1 THE \2TH"),
    (rf"(el|del|al|DAY) (\d\d?){_NOT_COUNTED}", lambda found: f"{found[1].replace('DAY', 'el')} THE {found[2]}TH"),
    (
        rf"(?<!despues )(?<!antes )(?<!partir )del? ({_A_DAY}(?: \S+){{0,4}}?) (?:al|a(?! las)"
        rf"|hasta(?: el)?) (?={_A_DAY})(\w+)",
        r"FROM \1 TO \2",
    ),
    (r"(?<!entre )(?<!y )(?<!TO )(?<!hasta )(?<!desde )(?<!o )el (THE \d+TH)", r"ON \1"),
    (rf"tod[oa]s l[oa]s ({_WEEKDAY}|DAY|WEEK|MONTH)S?", r"EVERY \1"),
    (rf"los ({_WEEKDAY})", r"\1S"),
    (r"(?:1|una) vez (?:al|a la|por|cada) (WEEK|MONTH|YEAR)", r"EVERY \1"),
    (r"(?:1|una?) (\w+) si (?:y |, )?(?:otr[oa]|una?) no", r"EVERY OTHER \1"),
    (r"(semanal|quincenal|mensual)(?:mente)?", lambda at: {"s": "WEEKLY", "q": "BIWEEKLY", "m": "MONTHLY"}[at[1][0]]),
    (r"(?:re|a)tras\w+ (?:(?:mi|la) cita )?(\d+ \w+)", r"\1 LATER"),
    (r"adelant[ae]r?(?:l[ao])? (?:(?:mi|la) cita )?(\d+ \w+)", r"\1 EARLIER"),
    (r"tan tarde como", "NO LATER THAN"),
    # A comma between a time and its day parts nothing, unless a "no" sets the two against each other.
    (rf"([AP]M|OCLOCK|IN THE \w+) , ((?:el )?(?:{_WEEKDAY}|\d+TH OF {_MONTH}))(?= $| \.)", _without_a_pause),
    (rf"({_WEEKDAY}|\d+TH OF {_MONTH}) , ((?:a )?las {_CLOCK}(?: OCLOCK)?)(?= $| \.)", _without_a_pause),
    # Refusals. A "no" with a pause after it only answers.
    (
        r"no (?:me |nos )?(?:puedo|podemos|podre|voy a poder|viene|va|queda|sirve|conviene"
        r"|funciona)(?: bien)?(?= $| [,.]| pero| mejor)",
        "DOESNT WORK",
    ),
    (r"no (?:puedo|podemos|podre|voy a poder|quiero)(?: ir| venir)?|que no sea", "CANT DO"),
    (r"no(?= antes| despues| hasta)", "NOT"),
    (rf"({_WEEKDAY}S?|TOMORROW|hoy|MORNING|AFTERNOON) no(?= $| \.| pero| , (?:mejor|el|sino))", r"\1 DOESNT WORK"),
    (r"(?<!^ )(?<![,.] )no(?= el | los | a las | IN THE )", "NOT"),
    (r"cualquier DAY", "ANY DAY"),
    (r"(?<!despues )(?<!antes )(?<!partir )(?<!vez )(?<!lugar )(?:de|para|por) las", "AT"),
    (r"(?<!\S )las", "AT"),
    *_each(_LAST_WORDS),
    (r"(\d+TH|OCLOCK) (?=[a-z])(?!at |in |or |and |to |of )(\w+)", r"\1 SO \2"),
]
_RULES = [(re.compile(rf"(?<= )(?:{pattern})(?= )"), gloss) for pattern, gloss in _STEPS]
# To some "en ocho días" is a week and "en quince días" two, and to others they are just what they say. "El otro
# viernes" and "en dos viernes" are counted in more than one way too, and the rules would read only the weekday.
_AMBIGUOUS = re.compile(rf"\b(?:in (?:8|15) days|(?:(?<!every )otro|in [2-5]) {tokens.WEEKDAY})\b")
# The tarde lasts until supper.
_PARTS_OF_THE_DAY = {
    TimeWindow(time(12), time(16, 59)): TimeWindow(time(12), time(19, 59)),
    TimeWindow(time(15), time(17, 59)): TimeWindow(time(17), time(19, 59)),
    TimeWindow(time(17), time(23, 59)): TimeWindow(time(19), time(23, 59)),
}


@lru_cache(maxsize=256)
def glossed(words: tuple[str, ...]) -> tuple[str, ...]:
    """For each word, the English that stands in its place, which may be none or several words."""
    line, origins = " ", [0]
    for index, word in enumerate(in_digits(words)):
        for token in _TOKEN.findall(unaccented(word)):
            if token := (plain(token) if token.isalpha() else token):
                line += f"{token} "
                origins += [index] * (len(token) + 1)
    for pattern, gloss in _RULES:
        for found in reversed(list(pattern.finditer(line))):
            new = f"{found.expand(gloss) if isinstance(gloss, str) else gloss(found)} ".lstrip()
            start, end = found.start(), found.end() + 1
            line = line[:start] + new + line[end:]
            origins[start:end] = [origins[start + (end - start) * at // len(new)] for at in range(len(new))]
    by_word: list[list[str]] = [[] for _ in words]
    for found in re.finditer(r"\S+", line):
        by_word[origins[found.start()]].append(found[0].lower())
    return tuple(map(" ".join, by_word))


def joined(words: Sequence[str]) -> str:
    return " ".join(filter(None, words))


def read_when(text: str, context: Context) -> When:
    return read_glossed(joined(glossed(tuple(text.split()))), context)


def read_glossed(gloss: str, context: Context, turn: Tagged | None = None) -> When:
    """The words of `turn` are glossed too."""
    when = english.read_when(gloss, context, turn)
    if when.days and _AMBIGUOUS.search(gloss):
        return replace(when, days=None, unclear="ambiguous_date")
    if times := when.times:
        wanted, refused = (
            tuple(_PARTS_OF_THE_DAY.get(each, each) for each in windows) for windows in vars(times).values()
        )
        return replace(when, times=type(times)(wanted, refused))
    return when
