"""Set phrases in Spanish: hints that colour a request, the plainest requests, and words about the call itself."""

import re
from typing import Literal

from receptionist.language.es.text import plain
from receptionist.language.meaning import Asked, Cue, Field, Move, Scope, Task
from receptionist.language.patterns import phrases

BOOKING = r"(?:citas?|reservas?|reservacion(?:es)?|turnos?|consulta|visita|appointment|_service_)"
_ROOM = r"(?:huecos?|espacios?|lugar(?:cito)?|cupo|horas?|horarios?|citas?|algo|chance|campo)"
_STAFF = r"(?:persona|estilista|peluquer[oa]|barbero|doctora?|dentista|veterinari[oa]|mecanico)"
_INDIFFERENT = r"(?:da (?:igual|lo mismo)|no (?:me )?importa)"
_CUES: dict[Cue, re.Pattern[str]] = {
    "availability": phrases(
        r"disponib\w+|libres?|(?:tienen?|hay|habra|tendra|tendran|tendrian?|teneis|quedan?) (?:algun[oa]? "
        rf"|una? )?{_ROOM}",
        r"que (?:horas?|horarios?|dias?) (?:tienen?|hay)|que (?:tienen?|hay) (?:el|para)",
        r"cuando (?:puedo|me pueden?|tienen?|teneis|hay|se puede)|^que (?:tienen?|teneis|hay)$",
    ),
    "earliest": phrases(
        r"lo (?:antes|mas (?:pronto|temprano|rapido|cercano|proximo))|cuanto antes|ahora mismo|^ahorita$|ya mismo",
        r"primer[oa]? (?:\w+ )?(?:disponible|libre|que (?:tengan?|haya|pueda))|mas (?:proxim|cercan)[oa]",
    ),
    "latest": phrases(r"lo mas tarde|ultim[oa] (?:\w+ )?(?:disponible|del dia|que (?:tengan?|haya))"),
    "earlier": phrases(
        r"(?<!lo )mas (?:temprano|pronto)|(?<!lo )(?<!cuanto )antes(?! del?| que)|(?:muy|demasiado) tarde"
    ),
    "later": phrases(
        r"(?<!lo )(?<!llamo )mas (?:tarde|tardecito|adelante)|despues(?! del?| que)"
        r"|(?:muy|demasiado) (?:temprano|pronto)"
    ),
    "other_options": phrases(
        r"ningun[oa]|otr[oa]s? (?:horas?|horarios?|opcion(?:es)?)|que (?:mas|otr[oa]s?) (?:tienen?|hay)"
    ),
    "other_day": phrases(r"otr[oa]s? (?:dias?|fechas?)|ese dia no"),
    "any_staff": phrases(
        rf"(?:con )?quien (?:sea|este|pueda|tenga)|con cualquiera|cualquier {_STAFF}|{_INDIFFERENT} (?:con )?quien"
    ),
    "any_day": phrases(
        rf"cualquier (?:dia|fecha)|cuando (?:sea|pueda|puedan)|dia que sea|{_INDIFFERENT} (?:el|que) dia"
    ),
    "any_time": phrases(
        rf"cualquier (?:hora|horario|momento)|cuando sea|hora que (?:sea|tengan?)|todo el dia|{_INDIFFERENT} la hora"
    ),
    "same_day": phrases(r"mismo dia|misma fecha"),
    "same_time": phrases(r"misma hora|mismo horario"),
    "right_after": phrases(
        r"(?:justo|luego) despues|despues de la mia|seguid[oa]s|un[oa] (?:tras|despues de la) otr[oa]"
    ),
    "every_one": phrases(r"^(?:si )?(?:ambas|ambos|todas)|las dos citas|cancel\w+ (?:las dos$|ambas|todas)"),
    "usual": phrases(r"lo (?:mismo )?de siempre|lo mismo (?:que|de) la (?:ultima|otra) vez"),
    "another": phrases(
        rf"(?:otr[oa]|segunda) {BOOKING}|(?:y|tambien) (?:otr[oa]|un[oa]) para|dos citas"
        r"|(?:agendar|reservar|hacer) otra"
    ),
    "just_once": phrases(r"solo (?:una|esta|esa) vez|una sola (?:vez|cita)|^(?:no )?solo una$"),
    "also": phrases(r"tambien|ademas|agreg\w+|anad\w+|de paso"),
    "instead": phrases(r"mejor|en (?:vez|lugar)|mas bien"),
    "that_one": phrases(r"^(?:si )?es[ae](?: mism[oa]| mer[oa]| esta bien| por favor|$)"),
    "not_me": phrases(r"no soy (?:yo|ella|el)$|persona equivocada|ese no es mi nombre"),
}
_THE_FIRST = phrases(r"la mas tempran[oa]|^la primera(?: cita)?$")  # when none has been offered
_NO_PREFERENCE = phrases(
    rf"{_INDIFFERENT}|cualquiera|(?:el|la|lo) que (?:sea|tengan?|haya)|no tengo preferencia|como sea"
)
_ANY_BY_QUESTION: dict[Asked, tuple[Cue, ...]] = {
    Asked.STAFF: ("any_staff",),
    Asked.DATE: ("any_day",),
    Asked.TIME: ("any_time",),
    Asked.DATE_TIME: ("any_day", "any_time"),
}
_FIELDS: dict[Field, str] = {
    "name": "nombre|apellido",
    "phone": "telefono|numero|celular|movil",
    "date": "dia|fecha",
    "time": "hora|horario",
    "staff": _STAFF,
    "service": "servicio|tratamiento",
}
_SCOPES: dict[Scope, tuple[str, str]] = {  # at any time, and in answer to the question
    "following": (
        r"y (?:todas )?las (?:demas|siguientes|que siguen)|de (?:aqui|ahora|ahi) en adelante",
        r"siguientes|en adelante|el resto|las demas",
    ),
    "all": (r"toda la serie|todas (?:las|mis) citas|cancel\w+ todas", r"tod[oa]s?|la serie"),
    "one": (r"solo (?:esta|esa|la proxima)(?! semana| tarde)", r"solo|es[t]?a|una|la proxima"),
}
_OF_APPOINTMENTS = phrases(
    BOOKING, r"agend\w+|reserv\w+|cancel\w+|anul\w+|apart\w+|hueco|hora|atend\w+|atiend\w+|tarde|mensaje|recado"
)
_PLAIN_REQUESTS: dict[Task, re.Pattern[str]] = {
    "reschedule": phrases(
        r"reprogram\w+|reagend\w+|resched\w+"
        r"|(?:cambiar|mover|pasar|posponer|aplazar|adelantar|recorrer)(?:me)? (?:mi|la"
        rf"|una) {BOOKING}"
    ),
    "cancel": phrases(
        rf"(?:cancel|anul)(?:ar|e|a|en)(?:me)? (?:\w+ ){{0,3}}{BOOKING}"
        r"|(?:quiero|necesito|quisiera|queria|tengo que|para) (?:cancelar|anular)(?:l[ao])?|^(?:cancelar|anular)$"
    ),
    "lookup": phrases(rf"(?:cuando|que (?:hora|dia)) (?:es|era|tengo|quedo) (?:mi |la )?(?:proxima )?{BOOKING}"),
    "message": phrases(r"dejar(?:le|les)? (?:un )?(?:mensaje|recado)"),
}
_NOT_THAT = phrases(
    r"(?:no|si|sin|cobran por|cuesta|cargo por) (?:(?:la|lo|me|quiero|necesito|tengo|que|llamo|para"
    r"|es) )*(?:cancel|anul|cambi|mov|reprogram|reagend)\w+"
)

BACKCHANNEL = re.compile(r"(?:(?:aja|ya veo|ya) ?)+")
_MACHINE = r"(?:robot|bot|maquina|grabacion|grabadora|computadora|contestador|inteligencia artificial|ia)"
_CERTAIN: dict[Move, re.Pattern[str]] = {
    "retraction": phrases(
        r"(?:no|ay|si|pero|perdon) (?:espere|espera|espereme)|^(?:espere|espera) no|me equivoque|pensandolo bien"
    ),
    "human": phrases(
        r"(?<!no )(?:quiero|quisiera|queria|necesito|puedo|podria|prefiero|gustaria|^) ?hablar con(?! usted| mi )",
        r"(?:paseme|pasame|comuniqueme|pongame|me (?:pasa|comunica|pone)|(?:pasar|comunicar)(?:me)?) con",
        r"^(?:con )?(?:una? |la |el )?(?:operadora?|agente|representante|persona(?: real)?|humano"
        r"|recepcionista)(?: por favor)?$",
    ),
    "booking_link": phrases(
        r"(?:mand|envi)\w+ ~ (?:enlace|link|liga)|(?:reservar|agendar|hacerlo) (?:en linea|por internet)"
    ),
}
_IN_ORDER: dict[Move, re.Pattern[str]] = {
    "are_you_a_bot": phrases(
        rf"(?:es|eres|hablo con|hablando con) (?:usted )?(?:una? )?(?:{_MACHINE}|persona real|humano)"
    ),
    "slower": phrases(r"despacio|mas lento|muy rapido"),
    "faster": phrases(r"habl\w+ mas (?:rapido|deprisa)|^mas rapido"),
    "keep": phrases(r"no (?:me )?l[ao] (?:cancele|cambie|mueva|anule)s?|dej[ea](?:mos)?l[ao] (?:asi|como esta)"),
    "start_over": phrases(r"(?:empe[zc]|comen[zc])\w+ (?:de nuevo|otra vez|de cero|desde el principio)"),
    "hold_on": phrases(
        r"un (?:momento|momentito|segundo|segundito|minuto)(?: por favor)?$|^(?:espere|espereme|permitame)$"
        r"|dej[ea]me (?:ver|revisar|checar|mirar)$"
    ),
    "presence": phrases(r"(?:sigue|esta|estas|hay alguien) ahi$|me (?:oye|escucha)s?$"),
    "abandon": phrases(r"olvid[ea]lo|^(?:no )?dej[ea]lo$|ya no quiero (?:nada|la cita)|cambie de (?:opinion|idea)$"),
    "repeat": phrases(
        r"repit\w+|repetir\w*|^(?:mande|como|que|perdon|disculpe|otra vez)$|(?:como|que) (?:dijo|dice)$"
        r"|no (?:le |lo |te )?(?:entendi|escuche|oi)"
    ),
    "goodbye": phrases(
        r"adios|hasta (?:luego|pronto|entonces)|^hasta manana|chao|chau|bye|nos vemos"
        r"|(?:es|seria|era) todo(?! el)|nada mas(?: gracias)?$|que (?:tenga|pase|le vaya)"
    ),
    "thank_you": phrases(r"gracias|agradezco|muy amable"),
    "greeting": phrases(r"^(?:hola|buenas|alo|diga|digame)|^bueno$|buen[oa]s? (?:dias?|tardes|noches)"),
}
_NOTHING_MORE = phrases(r"asi esta bien|con eso|solo eso|ya esta|nada|todo bien")
_WAITLIST = re.compile(
    r"(?i)(?:\b(?:en|a|de) )?(?:\b(?:la|su|una) )?\blista de (?:espera|cancelaciones)\b"
    r"|\b(?:av[ií]s[ea]n?me|me (?:avisan?|pueden? avisar)) si (?:alguien cancela"
    r"|se (?:libera|desocupa|abre)(?: algo)?|hay (?:una|alguna) cancelaci[oó]n)"
)
_WISHES: dict[Literal["leave", "check", "refuse"], re.Pattern[str]] = {
    "leave": phrases(r"(?:quit|saqu|sac|borr|elimin)\w+ ~ lista|salir\w* ~ lista|ya no ~ lista"),
    "refuse": phrases(
        r"no (?:quiero|me (?:ponga|apunte|anote|interesa)|necesito|hace falta) ~ lista|lista de espera no"
    ),
    "check": phrases(r"(?:estoy|sigo|estamos) ~ lista"),
}
_TRAILS_OFF = phrases(
    r"(?:y|o|pero|de|del|el|la|las|para|con|a|al|en|por|mi|un|porque|es que|me llamo|nombre es|quiero)$"
)


def read_cues(words: str, asked: Asked) -> set[Cue]:
    cues = {cue for cue, pattern in _CUES.items() if pattern.search(words)}
    if asked in (Asked.TIME, Asked.DATE_TIME) and _THE_FIRST.search(words):
        cues = cues - {"earlier"} | {"earliest"}
    return cues | set(_ANY_BY_QUESTION.get(asked, ()) if _NO_PREFERENCE.search(words) else ())


def read_change(words: str, asked: Asked) -> Field | None:
    """The field that the caller says is wrong."""
    for field, names in _FIELDS.items():
        wrong = (
            rf"(?:{names}) (?:esta mal|no es|(?:esta |es )?(?:equivocad|incorrect)[oa])|mal (?:el|la|mi) (?:{names})"
        )
        other = rf"(?:(?:cambiar|corregir|cambie) (?:el|la|mi|de)|otr[oa]|no es (?:el|la|mi)) (?:{names})"
        if re.search(rf"\b(?:{wrong}|{other})\b", words):
            return field
    if asked == Asked.WHAT_TO_CHANGE or re.fullmatch(r"no (?:el|la|mi) \w+", words):
        return next((field for field, names in _FIELDS.items() if re.search(rf"\b(?:{names})\b", words)), None)
    return None


def read_scope(words: str, asked: Asked) -> Scope | None:
    words = re.sub(r"\bno (?:todas|toda la serie|las demas)", "solo esta", words)
    for column in range(1 + (asked == Asked.SCOPE)):
        for scope, patterns in _SCOPES.items():
            if phrases(patterns[column]).search(words):
                return scope
    return None


def speaks_of_appointments(text: str) -> bool:
    return bool(_OF_APPOINTMENTS.search(plain(text)))


def named_task(text: str) -> Task | None:
    words = _NOT_THAT.sub("", plain(text))
    return next((task for task, pattern in _PLAIN_REQUESTS.items() if pattern.search(words)), None)


def set_phrase(words: str, asked: Asked) -> Move | None:
    if BACKCHANNEL.fullmatch(words):
        return "backchannel"
    if asked == Asked.ANYTHING_ELSE and _NOTHING_MORE.search(words):
        return "goodbye"
    if words == "bueno" and asked != Asked.OPEN:
        return None
    return next((move for move, pattern in _IN_ORDER.items() if pattern.search(words)), None)


def certain_moves(words: str) -> list[Move]:
    return [move for move, pattern in _CERTAIN.items() if pattern.search(words)]


def points_at(words: str) -> tuple[bool, bool]:
    return "mi" in words.split(), bool(re.search("referencia|confirmacion|folio|codigo", words))


def lift_waitlist(text: str) -> tuple[Literal["join", "leave", "check", "refuse"] | None, str]:
    rest, mentions = _WAITLIST.subn(" ", text)
    if not mentions:
        return None, text
    return next((wish for wish, cue in _WISHES.items() if cue.search(plain(text))), "join"), rest.strip(" ,")


def trails_off(text: str) -> bool:
    ending = re.search(
        r"(?i)(?:\.\.\.|\b(?:e+[hm]+|este|mm+|(?<!ndele )(?<!ndale )(?<!sale )(?<!rale )(?<!va )pues)\W*)$", text
    )
    return bool(
        ending or (_TRAILS_OFF.search(plain(text)) and not re.search(r"(?i)(?:[?!]|para m[ií]\W*|él\W*)$", text))
    )
