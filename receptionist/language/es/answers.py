"""Yes, no and maybe in Spanish. The model never grants consent: it only clears other clauses as harmless.

"Si" without its accent may be "if", and "bueno" may be "hello" or "well". Neither is consent without another word of
agreement or courtesy, except in answer to "Was that a yes?". The small head misses too many indirect refusals to be
trusted with words that it alone has seen, so whatever stands beside a yes must be a question or of known words.
"""

import re

from receptionist.language.corrections import gives_news
from receptionist.language.es.cues import BACKCHANNEL
from receptionist.language.es.gloss import read_when
from receptionist.language.es.text import MONTHS, NUMBERS, WEEKDAYS, plain
from receptionist.language.meaning import ASKING_CONSENT, Answer, Asked, Context, Meaning, Question
from receptionist.language.model.tagger import OBJECTS, QUESTIONS, Clause, Label, Tagged
from receptionist.language.patterns import phrases, vocabulary

_GOOD = "bien|perfecto|perfecta|perfectamente|correcto|correcta|genial|excelente|estupendo|fenomenal|fantastico|super"
_YES = phrases(
    r"s+i{2,}|sip|simon|yes|yeah|yep|ok|claro(?: que si)?|vale|dale|(?<!hora )(?<!cuanto )sale(?: y vale)?"
    r"|orale|andale|andele|^va(?: que va)?|venga",
    rf"{_GOOD}|de acuerdo|por supuesto|desde luego|exacto|exactamente|efectivamente|afirmativo|asi es|eso es(?! todo)",
    r"adelante(?! (?:la|mi|el) )|listo|hecho|confirm(?:o|ado|ada|ar|e|el[ao]|al[ao])|acepto"
    r"|me (?:sirve|funciona|conviene|parece$|late)|de (?:perlas|lujo)",
    r"hagale|tal cual|es[ae] mer[oa]",
    r"(?:reserv|agend|apunt|anot|apart|hag|haz)[ea]?(?:me)?l[ao]|(?:apunt|anot)[ea]me|de maravilla|con gusto"
    r"|^por favor$",
    r"asi (?:mero|queda)|esta bueno|alli estare|ahi estare|l[ao] tomo|me l[ao] quedo|chevere|eso mismo",
)
_AGREEING_NEGATIVES = phrases(r"(?:no hay|sin|ningun) problema|como no|por que no|no pasa nada|sin duda")
_CLOSING_NEGATIVES = phrases(r"nada mas$|nada mas(?= gracias)")
_NO = phrases(
    r"^(?:(?:ay|oh|pues|bueno|perdon|este|gracias|la verdad|es que|uy|hola) )*(?:no+|nop|nel|nope)|no$|no gracias",
    r"negativo|para nada|de ninguna manera|ni hablar|ni loc[oa]|incorrect[oa]|equivocad[oa]|esta mal|imposible"
    r"|nunca|jamas",
    r"^(?:ningun[oa]|nada|tampoco)|que va$(?<!va que va)|(?:mejor|todavia|aun|ahora|ahorita|que) no",
    r"no (?:me |nos |l[oa] )?(?:esta|es|puedo|quiero|sirve|conviene|viene|va|queda|parece|funciona|interesa)",
)
_MAYBE = phrases(
    r"quizas?|tal vez|talvez|a lo mejor|puede (?:ser|que)|posiblemente|probablemente|depende|supongo|creo que si"
    r"|mas o menos|seguramente|tentativ\w+|provisional\w*|en (?:principio|teoria)|por lo pronto|ojala|puede$",
    r"no (?:l[oa] )?se(?! (?:puede|preocupe|escribe))|no estoy (?:muy )?segur[oa]|ni idea"
    r"|no (?:me acuerdo|recuerdo|sabria)",
    r"(?:lo|me lo) (?:pienso|voy a pensar|pensare)|pensarlo|ya vere(?:mos)?|quien sabe",
)
# These spoil a yes wherever they stand, whatever the model makes of their clause.
_CONDITION = phrases(
    r"siempre (?:que|y cuando)|solo si|con tal|a menos que|a no ser|mientras|salvo|excepto|menos(?! cuarto)"
    r"|depende|pero",
    r"aunque|esper[ea]\w*|momento|momentito|mejor|prefer\w+|prefiero|en (?:vez|lugar)|antes|primero|pensandolo"
    r"|olvid\w+",
    r"dej[ea]me|(?:le|les|te) (?:aviso|confirmo|llamo|digo|marco)|luego(?<!desde luego)(?<!hasta luego)|todavia"
    r"|cambi\w+",
    r"(?:tengo|tendria) que (?:ver|preguntar|consultar|revisar|checar|mirar)|otr[oa] (?:dia|hora|persona|numero)"
    r"|ya quisiera",
)
_TOUCHES_THE_BOOKING = phrases(
    r"es[ea] (?:dia|hora|tarde|manana|semana)|(?:puede|podria) ser|equivoc\w+|mas (?:barato|tarde|temprano)|mi numero",
    r"(?:es|seria) con|trabajo$|no (?:puedo|voy a poder|llego|estoy)|tengo (?:clase|junta|reunion|trabajo)"
    r"|muy (?:caro|tarde|temprano)",
)
# Each has words of agreement, but declines, takes leave, answers a greeting, scoffs or agrees to only a part.
_ONLY_SOUNDS_LIKE_A_YES = phrases(
    r"(?:asi )?estoy bien|^(?:asi esta bien|esta bien asi) gracias$|y usted$|me vale$|(?:venga|anda) ya",
    r"^(?:ok|vale|bueno)(?: pues)? (?:adios|bye|hasta luego)|^si (?:hola|bueno bueno|hombre)",
    r"^(?:la hora|el dia|el nombre|lo del? \w+) (?:si )?(?:esta|es|si)",
)
# By what was read back: words that agree, but to something else.
_CANCEL_IT = r"(?:cancel|anul|quit|borr|elimin)(?:[ae]n?|ar)(?:me)?(?:l[ao])?"
_MOVE_IT = r"(?:cambi|muev|mov|recorr|reprogram|reagend)(?:[ae]n?|[ae]r)(?:me)?(?:l[ao])?"
_LEAVE_IT = r"(?:dej|manteng)[ae](?:mos|me)?l[ao]|como (?:esta|estaba)$|(?<!si )asi esta bien|^esta bien asi"
_AGREES_TO_ANOTHER_CHANGE = {
    "book": phrases(_CANCEL_IT, _MOVE_IT),
    "move": phrases(_CANCEL_IT, r"(?:dej|manteng)[ae](?:mos|me)?l[ao]|como (?:esta|estaba)$"),
    "cancel": phrases(
        _MOVE_IT,
        _LEAVE_IT,
        r"(?:ahi|alli|alla) (?:estare|estaremos|estamos|nos vemos)|si (?:voy|ire|puedo)(?! a cancel)|confirmo mi \w+",
        r"(?:reserv|agend|apart|apunt)[ae](?:me)?l[ao]|me (?:queda|viene|va) (?:muy )?bien",
    ),
}
# Courtesies that have the form of a condition.
_NO_CONDITION = re.compile(
    r"(?i),? ?\b(?:primero dios|si dios quiere|si (?:es|fuera|eres) tan amable|si me haces? el favor)\b"
)
_ECHO = phrases(r"(?:marque|oprima|pulse|presione)(?: el)? (?:uno|dos|1|2)")
_COURTESY = vocabulary("por favor gracias muchas muchisimas mil senor senora senorita amable")
_HARMLESS = _COURTESY | vocabulary(
    """a ahi asi ay bueno cita con de el entonces es esa ese eso esta este hola la las lo me mi muy nos oh parece
    para pues que queda quedo si suena todo todos va viene ya adios hasta luego vemos hora quiero datos estan
    son cancelela cancelala cancelelo cancelarla cancele cambiela cambiala muevala reservar reservarla agendarla
    anulela anulala quitela quitala please thanks aja joven mija mijo guapa guapo maja majo amiga amigo"""
)
# These are harmless too, once the model has heard no objection in them.
_PLEASANT = _HARMLESS | vocabulary(
    """agradezco agradecida agradecido ah alegro alli alla ayuda bendiga buen buena buenas buenisimo bye chao chido
    contenta contento cuidese dejela dejelo dia dije dios encanta encantada encantado estamos estare estaremos exacto
    feliz fine good great gusta gusto habia hacia falta hagame hueco ideal igualmente justo le les lindo lugar magnifico
    maravilloso mismo mucho okey padre padrisimo perfect pedi pronto puntual queria salvo se sounds su suerte tardes te
    tenga thank thats una urgia usted vaya veo voy you y"""
)
_ASKS = phrases(
    r"donde|cuanto (?:\w+)|cual|como|que (?:\w+)|a que|hay|(?:tengo|tiene) que|necesito|puedo|se puede|es usted",
    r"aceptan?|toman|reciben|tienen?|teneis|cobran|abren|cierran|hacen|venden|dan",
    r"me (?:\w+ )?(?:manda|envia|llega|da|dice)\w*",
)
_OF_TIME = vocabulary("hoy manana tarde noche y media cuarto menos en punto una dia del am pm al mediodia")
_ASIDES: tuple[Label, ...] = (*QUESTIONS, "story", "offtopic", "chat", "thanks", "bye", "hello", "bot")
_OBJECTION_HEARD = 0.3
_SHORT_REPLY_WORDS = 12


def read_answer(turn: Tagged, rest: Meaning, context: Context) -> Answer | None:
    """`rest` is all else that was read in the turn."""
    words, is_consent = plain(turn.text), context.asked in ASKING_CONSENT
    another_change = _AGREES_TO_ANOTHER_CHANGE.get(context.pending_change or "")
    unasked = " ".join(each.text for each in turn.clauses if each.label not in (*QUESTIONS, "story"))
    if another_change and another_change.search(plain(unasked)) and not turn.labelled("no"):
        return Answer("maybe")
    if is_consent and _NO_CONDITION.search(turn.text) and _only_agrees(_NO_CONDITION.sub("", turn.text), rest, context):
        return Answer("yes")
    if _ECHO.search(words) or (words == "bueno" and "?" in turn.text):
        return None
    if BACKCHANNEL.fullmatch(words) or words == "bueno" or (words == "si" and not _says_si(turn.text)):
        is_yes = words == "si" and "?" not in turn.text and not rest.unfinished
        if is_yes and (context.checks_a_yes or context.asked not in (Asked.CONFIRM, Asked.CONFIRM_WAITLIST)):
            return Answer("yes")
        return Answer("maybe", leans_to_yes=True) if is_consent else None
    if is_consent and _only_agrees(turn.text, rest, context):
        return Answer("yes")
    cleared = [each for each in turn.clauses[1:] if _is_an_aside(each)]
    own_text = " ".join(each.text for each in turn.clauses if each not in cleared)
    own = _AGREEING_NEGATIVES.sub("ok", plain(own_text))
    agrees = _says_si(own_text) or bool(_YES.search(own))
    own = _CLOSING_NEGATIVES.sub("", own) if agrees else own
    said = [each.label for each in turn.labelled("yes", "no", "maybe") if each not in cleared]
    has_business = rest.details.when.is_named or rest.details.services or rest.task or rest.one(Question)
    is_bare = is_consent or (not has_business and len(words.split()) <= _SHORT_REPLY_WORDS)
    if (
        is_bare
        and _MAYBE.search(own)
        and not re.match(r"no(?! (?:l[oa] )?se| estoy| me acuerdo| recuerdo| sabria)", own)
    ):
        return None if rest.details.when.is_named else Answer("maybe")
    opens_with_si = own.split()[:1] == ["si"] and (_says_si(own_text) or "yes" in said)
    if not is_consent and opens_with_si and context.asked != Asked.ANYTHING_ELSE and "no" not in said:
        return Answer("yes")
    if (_NO.search(own) and (is_bare or "no" in said)) or ("no" in said and not agrees and not opens_with_si):
        return Answer("no")
    if context.asked == Asked.ANYTHING_ELSE:
        return Answer("yes") if opens_with_si and not rest.moves & {"goodbye", "thank_you"} else None
    if not is_consent:
        return Answer("yes") if "yes" in said and (agrees or is_bare) else Answer("maybe") if "maybe" in said else None
    if _ONLY_SOUNDS_LIKE_A_YES.search(words):
        return Answer("maybe")
    if cleared and _only_agrees(own_text, rest, context) and not _an_aside_spoils(cleared, rest, context):
        return Answer("yes")
    is_correction = gives_news(rest.details, context) or rest.moves - {"thank_you", "goodbye", "greeting"}
    if is_correction or not (agrees or opens_with_si) or (own_text.endswith("?") and "yes" not in said):
        return None
    if _says_si(turn.words[0]) and _is_all_agreement(turn, own, cleared, rest, context):
        return Answer("yes")
    return Answer("maybe", leans_to_yes=not (turn.labelled("if", "fix", "undo") or _CONDITION.search(words)))


def _says_si(text: str) -> bool:
    """Whether it holds a "sí" that cannot be an "if"."""
    return bool(
        re.search(
            r"(?i)\bsí+\b|\bsi\s*[,!]|\bsi (?:si|por ?fa\w*|xfa\w*|please|gracias|much\w+ gracias|señor\w*)\b"
            r"|\bsi (?:mij[ao]|joven|(?:cancel|confirm|reserv|agend)[ae]l[ao])\b|^que si\W*$",
            text,
        )
    )


def _only_agrees(text: str, rest: Meaning, context: Context) -> bool:
    """Words of agreement, and beside them only courtesy and what was read back."""
    words, said = _CLOSING_NEGATIVES.sub("", _AGREEING_NEGATIVES.sub("ok", plain(text))), rest.details
    terms = [term for term in (*context.services, *context.staff) if term.id in (*said.services, said.staff)]
    known = _HARMLESS.union(*(plain(name).split() for term in terms for name in term.names))
    known |= set(plain(context.pending_name or "").split())
    if said.when.is_named:
        known = known.union(WEEKDAYS, MONTHS, NUMBERS, _OF_TIME, filter(str.isdigit, words.split()))
    # "Si está bien" agrees, but "si es a las tres, está bien" sets a condition.
    is_an_if = re.search(r"(?i)\bsi (?:es (?!correct|perfect)|son|puede|va a|queda|la |lo |el |con |para |a )", text)
    is_courteous_bueno = re.fullmatch(r"bueno (?:si|por favor)|si bueno", words)
    return bool(
        (_says_si(text) or _YES.search(words) or is_courteous_bueno)
        and set(_YES.sub(" ", words).split()) <= known
        and not (is_an_if or "?" in text or "¿" in text or rest.unfinished or _ONLY_SOUNDS_LIKE_A_YES.search(words))
        and not re.search(r"(?<!desde )(?<!hasta )\bluego|^(?:ya|que) (?:va|vale)$|^si (?:claro )?ya$", words)
        and (context.pending_change or _says_si(text) or not re.search("cancel|cambi|muev|anul|quit", words))
        and not gives_news(said, context)
    )


def _is_all_agreement(turn: Tagged, own: str, cleared: list[Clause], rest: Meaning, context: Context) -> bool:
    """After a plain "sí", the model may vouch for words that are not always agreement."""
    return not (
        any(each not in cleared and each.chance("yes", "thanks") < 0.9 for each in turn.clauses)
        or _CONDITION.search(own)
        or not _is_pleasant(own)
        or re.search(r"\b(?:si|con|en|a las?|para|y)\b", own[2:])
        or "?" in turn.text_of("yes")
        or rest.unfinished
        or _an_aside_spoils(cleared, rest, context)
    )


def _is_pleasant(words: str) -> bool:
    return set(_YES.sub(" ", words).split()) <= _PLEASANT


def _is_an_aside(clause: Clause) -> bool:
    return clause.label != "yes" and clause.chance(*_ASIDES) > 0.6 and clause.chance(*OBJECTS) < _OBJECTION_HEARD


def _is_harmless(aside: Clause) -> bool:
    if aside.label in (*QUESTIONS, "bot"):
        return "?" in aside.text or bool(_ASKS.search(plain(aside.text)))
    return _is_pleasant(plain(aside.text))


def _an_aside_spoils(asides: list[Clause], rest: Meaning, context: Context) -> bool:
    text = " ".join(each.text for each in asides)
    stories = " ".join(each.text for each in asides if each.label in ("story", "chat", "offtopic"))
    return bool(
        _CONDITION.search(plain(text))
        or not all(_is_harmless(each) for each in asides)
        or _TOUCHES_THE_BOOKING.search(plain(text))
        or re.search(r"\b(?:no|si)\b", plain(stories))
        or read_when(stories, context).is_named
        or any(each.topic != "hours" and (each.about.staff or each.about.when.is_named) for each in rest.all(Question))
        or rest.moves - {"thank_you", "goodbye", "greeting", "are_you_a_bot"}
    )
