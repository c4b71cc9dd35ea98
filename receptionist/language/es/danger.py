"""What Spanish words alone can say of danger: a floor under the model, and the owner's own phrases."""

import re
from collections.abc import Sequence

from receptionist.language.es.text import SMALL_WORDS, plain, stem
from receptionist.language.patterns import phrases

_EMERGENCY = phrases(
    r"(?:dolor|duele|presion|opresion|aprieta) (?:\w+ ){0,3}pecho|infarto|ataque (?:al corazon|cardiaco)"
    r"|derrame cerebral|ictus",
    r"no (?:puedo?e?|esta|logra) respira\w+|no respira"
    r"|(?:cuesta|dificultad para|dejo de|apenas puede) (?:\w+ )?respirar",
    r"falta el aire|se (?:esta )?(?:ahoga|asfixia|atraganta)(?:ndo)?|(?:cerrando|cierra) la garganta|anafila\w+",
    r"sobredosis|suicid\w+|(?:matarme|quitarme la vida|quitarse la vida|hacerme dano)|(?:me )?quiero morir(?:me)?"
    r"|no quiero (?:seguir )?viv\w+",
    r"inconsciente|no (?:reacciona|despierta)|(?:se|acaba de) (?:desmay|desplom)\w+|convulsion(?:a|ando|es)|ambulancia",
    r"sangra(?:ndo)? (?:mucho|muchisimo)|no (?:para|deja) de sangrar|mucha sangre|hemorragia|desangr\w+|envenen\w+",
    r"incendio|en llamas|se (?:esta )?(?:quema|quemando|incendia|incendiando) (?:la|el|mi) (?:casa|cocina|carro"
    r"|coche)|^fuego|hay fuego",
    r"(?:fuga|escape|olor) (?:de|a) gas|huele (?:\w+ ){0,2}a gas|monoxido|electrocut\w+"
    r"|(?:apunal|atropell)(?:aron|o|ado)|(?:le|me|nos) (?:han? )?dispar(?:aron|o|ado)",
    r"es una emergencia$|^(?:emergencia|auxilio|socorro)|emergencia medica|llam\w+ al (?:911|112)|se esta muriendo",
)
# These are worth a question, whatever the model makes of the turn.
_WARNING_SIGN = phrases(
    r"(?:labios|lengua|encias|cara) (?:\w+ ){0,3}(?:morad|azul|hinchad)\w+|(?:cara|boca) (?:\w+ )?(?:chueca|torcida)",
    r"(?:echa|echando|saltan|salen|sacando|hace) chispas|(?:huele|olor) (?:\w+ )?a (?:quemado|huevo podrido|gasolina)",
    r"(?:sale|saliendo|llen[oa] de) humo|se (?:esta )?inunda(?:ndo)?|sin frenos|(?:carro|coche|auto) no frena",
    r"(?:trago|comio|tomo|bebio) (?:\w+ ){0,4}(?:veneno|raticida|cloro|lejia|anticongelante|pilas?|frasco)",
    r"(?:vomit|tos|orin)\w+ sangre|no puede (?:orinar|tragar|levantarse|pararse)|golpe\w* (?:\w+ ){0,2}cabeza",
    r"(?:poniendo|puso) (?:morad|azul)[oa]?|espuma por la boca|no vuelve en si|no le \w+ el pulso",
    r"no (?:le|me) (?:entra|pasa) (?:el )?aire|no (?:puedo?e?) (?:tragar|pasar saliva|mover (?:el|la|las|un) \w+)",
    r"se (?:le|me) (?:durmio|duerme|paralizo) (?:el brazo|la cara|media|medio|un lado)|arrastra las palabras",
    r"(?:trae|tiene|con|saco) una? (?:pistola|cuchillo|arma|navaja)|(?:salen|saliendo|echando) (?:llamas|fuego|humo)",
    r"(?:tir|chorre|gote|perd|pierd)\w+ gasolina|pedal (?:\w+ ){0,4}(?:fondo|piso)|(?:fueron|fallaron) los frenos",
    r"embaraz\w+ (?:\w+ ){0,5}sangr\w+|no (?:voy a estar|estare) viv[oa]",
    r"(?:tomo|tome|trago|trague) (?:\w+ ){0,4}pastillas|acabar con (?:todo|mi vida)|(?:lo|la|me|le) mordio una \w+",
)
_ON_THE_ROAD = phrases(
    r"frenos?|frena|volante|manej\w+|conduc\w+|llantas?|ruedas?|pedal|motor|cofre|capo|carretera|autopista"
)
_DENIAL = re.compile(
    r"\b(?:no|sin|nunca|ni|tampoco)(?: (?:es|hay|tengo|tiene|esta|me|le|se|ha|una?|ningun[oa]?|necesito))*$"
)
_ANSWERING_NO = re.compile(r"(?i)\bno\s*,")
_MOST_WORDS_BETWEEN = 5


def names_an_emergency(text: str) -> bool:
    return _is_said(_EMERGENCY, text)


def names_a_warning_sign(text: str) -> bool:
    return _is_said(_WARNING_SIGN, text)


def _is_said(pattern: re.Pattern[str], text: str) -> bool:
    words = plain(_ANSWERING_NO.sub("", text))
    return any(not _DENIAL.search(words[: found.start()].rstrip()) for found in pattern.finditer(words))


def is_about_a_vehicle(text: str) -> bool:
    return bool(_ON_THE_ROAD.search(plain(text)))


def find_phrase(text: str, owners: Sequence[str]) -> int | None:
    """The index of the first phrase whose words stand close together in one sentence, and are not denied."""
    sentences = [plain(part).split() for part in re.split(r"[.!?;]|\bpero\b", _ANSWERING_NO.sub("", text))]
    for index, phrase in enumerate(owners):
        wanted = {_stem(word) for word in plain(phrase).split() if word not in SMALL_WORDS - {"no", "sin"}} - {"hay"}
        for words in sentences:
            stems = [_stem(word) for word in words]
            for start in (at for at, each in enumerate(stems) if each in wanted):
                is_denied = "no" not in wanted and _DENIAL.search(" ".join(words[:start]))
                if wanted <= set(stems[start : start + len(wanted) + _MOST_WORDS_BETWEEN]) and not is_denied:
                    return index
    return None


def _stem(word: str) -> str:
    return {"sin": "no", "rompio": "rot", "duele": "dol", "duelen": "dol", "dolor": "dol"}.get(word) or stem(word)
