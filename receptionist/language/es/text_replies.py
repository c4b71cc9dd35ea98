"""Spanish texts that are not requests: opt-outs, reactions and automatic replies."""

import re
from typing import Literal

from receptionist.language.es.text import plain
from receptionist.language.patterns import phrases

_COURTESY = phrases(r"por favor|(?:muchas )?gracias|ya|hola|ok|quiero|quisiera|deseo|todo|ahora|y")
_TEXTS = r"(?:mensajes?|mensajitos|textos?|sms|recordatorios?|avisos?|notificacion(?:es)?|publicidad|spam)"
_WHICH = r"(?:(?:me|nos|mas|los|sus|estos|esos|tantos|ningun|todos|de|con|el|la) )*"
_SEND = r"(?:mand|envi|escrib|contact|molest|text|mensaje)"
_BARE_STOP = re.compile(
    r"(?:(?:alto|baja|parar|pare|paren|detener|detengan?|basta|stop|salir|desuscribir\w*|no mas) ?)+"
)
_PLAIN_STOP = phrases(
    rf"(?:dej[ea]n?|par[ea]n?|dejar|parar|dejad) de (?:(?:mand|envi)\w+(?: {_WHICH}{_TEXTS}| esto|$| por favor)"
    r"|(?:escrib|contact|molest|text|mensaje)\w+)",
    rf"no (?:me|nos) (?:(?:vuelvan?|vuelvas) a |sigan? )?{_SEND}\w+(?: {_WHICH}(?:{_TEXTS}|nada)| mas| nunca|$"
    r"| por favor| a este)",
    rf"no (?:quiero|deseo|necesito) (?:(?:seguir )?recib\w+ |que me (?:sigan )?{_SEND}\w+ )?{_WHICH}{_TEXTS}",
    r"no quiero que me (?:escriban|contacten|molesten)",
    rf"(?:no mas|basta de|(?:cancel|deten|par|desactiv|quit|suspend)(?:ar|er|e|en|a|gan?)) {_WHICH}{_TEXTS}",
    r"(?:dar|den|de|da|dad)(?:me|nos) de baja(?! (?:de )?(?:la|mi) (?:cita|lista de espera))"
    r"|me (?:doy|den|dan) de baja",
    r"cancel\w+ (?:mi |la )?suscripcion|desuscrib\w+|dej[ea]n?me en paz",
    r"(?:quit|borr|elimin|saqu|sac)\w+ (?:mi (?:numero|telefono)|de (?:su|sus|la|esta) (?:listas?|base)(?! de espera))",
)
_KEEP_TEXTING = phrases(
    r"no (?:dej|par)[ea]n? de|no (?:quiero|queria|quise) (?:darme de baja|parar)|por (?:error|accidente)|sin querer"
)
_DOUBTFUL_STOP = phrases(
    rf"(?:demasiados|muchos|tantos|hart[oa] de|cansad[oa] de|por que me (?:siguen )?{_SEND}\w+) {_WHICH}{_TEXTS}",
    rf"(?:numero|persona) equivocad[oa]|no me interesa|no me {_SEND}\w+|dejen de llamar\w*|^(?:para|fin|suficiente)$",
)
_ABOUT_A_VISIT = phrases(
    r"citas?|reserv\w+|cancel\w+|cambi\w+|agend\w+|confirm\w+|turno|llego|llegare|minutos|puedo ir|en camino"
)
_REACTION = re.compile(
    r"(?is)\W*(?:(?:le |me )?(?:gust[oóa]|encant[oóa])|no (?:le |me )?gust[oóa]|le (?:hizo gracia|dio risa)"
    r"|se ri[oó] de|"
    r"(?:enfatiz|exclam|destac|cuestion|dud|pregunt)[oó](?: por| sobre| de)?"
    r"|(?:reaccion[oó]|ha reaccionado)(?: con)?\W*a|"
    r"(?:se )?(?:elimin|quit)[oó] .{1,30}? de)\s*(?:[“\"«].*[”\"»…]\W*|una? (?:imagen|foto|video|vídeo|mensaje)\W*)"
)
_SURELY_AUTOMATIC = phrases(
    r"(?:respuesta|mensaje) automatic[oa]|no (?:responda|conteste) a? ?este"
    r"|(?:modo|con) (?:no molestar|conduccion|concentracion)",
    r"(?:numero|linea|buzon) no (?:recibe|acepta|admite|puede recibir|esta en servicio)"
    r"|no (?:se pudo|pudo ser) entrega\w+",
)
# A person may write these too, and then goes on to say what they want.
_LIKELY_AUTOMATIC = phrases(
    r"^(?:lo siento )?estoy (?:conduciendo|manejando|en una (?:reunion|junta))|fuera de (?:la )?oficina",
    r"no puedo (?:hablar|contestar|responder|atender) (?:ahora|en este momento)|ahora no puedo (?:hablar|contestar)",
    r"(?:responder|contestar)(?:e|emos) (?:en cuanto|lo antes|a la brevedad|en breve|cuando)"
    r"|gracias por (?:comunicarte|comunicarse|contactar\w*)",
)
_WANTS_SOMETHING = re.compile(r"(?i)\?|^\W*[12]\b|\bsí\b|\bll[aá]m[ea]n?me\b")
_TIME_OR_COUNT = phrases(
    r"de(?! acuerdo)|del|y (?:media|cuarto)|menos|en punto|horas?|hrs|minutos?|dias?|semanas?|personas?|citas?|o \d"
)


def wish_to_stop(text: str) -> Literal["plain", "doubtful"] | None:
    """ "¿Puedo parar ahí?" and a bare "cancelar" are neither."""
    words = plain(text)
    if _KEEP_TEXTING.search(words):
        return None
    bare = " ".join(_COURTESY.sub(" ", words).split())
    if _BARE_STOP.fullmatch(bare) or _PLAIN_STOP.search(words):
        return "plain"
    return "doubtful" if _DOUBTFUL_STOP.search(bare) and not _ABOUT_A_VISIT.search(words) else None


def is_also_about_a_visit(text: str) -> bool:
    return bool(_ABOUT_A_VISIT.search(_PLAIN_STOP.sub(" ", plain(text))))


def is_reaction(text: str) -> bool:
    return bool(_REACTION.fullmatch(text.strip()))


def is_automatic(text: str) -> bool:
    words = plain(text)
    is_personal = _ABOUT_A_VISIT.search(words) or _WANTS_SOMETHING.search(text)
    return bool(_SURELY_AUTOMATIC.search(words) or (_LIKELY_AUTOMATIC.search(words) and not is_personal))


def makes_a_time_or_count(rest: str) -> bool:
    """Whether the 1 or 2 before `rest` is a number, as in "1 de la tarde", and no key."""
    return bool(_TIME_OR_COUNT.match(plain(rest)))
