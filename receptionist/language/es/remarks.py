"""What a turn in Spanish says by the way."""

import re

from receptionist.language.es.text import plain
from receptionist.language.meaning import Remark
from receptionist.language.patterns import phrases

_REMARKS: dict[Remark, re.Pattern[str]] = {
    "bereaved": phrases(
        r"falleci\w+|funeral|entierro|velorio|(?:esposo|esposa|mama|papa|perr\w+|gat\w+) (?:se )?murio"
    ),
    "not_now": phrases(
        r"(?:vuelvo a|volvere a) llamar|(?:luego|despues) (?:les? )?(?:llamo|marco|aviso)|lo (?:voy a pensar|pienso)",
        r"(?:llamo|marco) (?:luego|despues|mas tarde|otro dia)",
        r"(?:busco|buscare|buscar) (?:en )?otro (?:lado|lugar|sitio)",
    ),
    "only_asks": phrases(r"solo (?:quiero|queria) (?:saber|preguntar)"),
    "call_me": phrases(
        r"(?<!no )me (?:van a |va a |pueden? )?(?:llam(?:ar|an|en|e|aran?)|devuelvan?)|llameme|llamenme"
    ),
    "checks": phrases(r"(?<=\w )(?:verdad|cierto)$|^entonces (?:es|queda|quedo)"),
    "assents": phrases(r"^(?:ah |muy )?(?:bien|bueno|vale|perfecto|de acuerdo|entendido|ok|esta bien)"),
    "returns_a_call": phrases(r"llamada perdida|devolviendo (?:la|su|una) llamada"),
    "declines": phrases(r"no|nada|ningun[oa]|es todo|(?:esta|estoy|asi) bien"),
    "whose_name": phrases(r"(?:el mio|mi nombre) o"),
    "for_me": phrases(r"es para mi$|a mi nombre|^el mio"),
    "own_name": phrases(r"me llamo|mi nombre es"),
}


def read_remarks(text: str) -> frozenset[Remark]:
    words = plain(text)
    return frozenset(remark for remark, pattern in _REMARKS.items() if pattern.search(words))
