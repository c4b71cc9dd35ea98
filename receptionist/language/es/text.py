"""The plain form that Spanish rules are written against: lower case, no accents or marks, short forms written out."""

import re
from collections.abc import Sequence
from functools import lru_cache

from receptionist.language.patterns import unaccented, vocabulary

_SHORT_FORMS = {
    "q": "que", "ke": "que", "xq": "porque", "pq": "porque", "x": "por", "pa": "para", "pal": "para el",
    "porfa": "por favor", "porfavor": "por favor", "porfis": "por favor", "xfa": "por favor", "xfavor": "por favor",
    "tb": "tambien", "tmb": "tambien", "grax": "gracias", "ud": "usted", "uds": "ustedes", "okay": "ok", "okey": "ok",
    "oki": "ok", "kiero": "quiero", "sita": "cita", "mnn": "manana", "mnna": "manana", "maniana": "manana",
    "finde": "fin de semana", "msj": "mensaje", "msjs": "mensajes", "nomas": "solo", "solamente": "solo",
    "dra": "doctora", "dr": "doctor", "sra": "senora", "sr": "senor", "srta": "senorita", "setiembre": "septiembre",
    "biernes": "viernes", "juebes": "jueves", "savado": "sabado", "miercole": "miercoles", "mierc": "miercoles",
    "oy": "hoy", "nesecito": "necesito", "nesesito": "necesito", "aser": "hacer", "canselar": "cancelar",
    "canviar": "cambiar", "grasias": "gracias", "vien": "bien",
}  # fmt: skip
# Without its tilde, "uñas" would be the article "unas".
_NAILS = re.compile(r"(?i)\buña(?=s?\b)|(?:(?<=\blas )|(?<=\bmis ))una(?=s\b)|(?<=\bde )una(?=s\W*$)")
_FILLERS = re.compile(r"e+[hm]+|u+[hm]+|m{2,}|h+m+|a+h+")

WEEKDAYS = ("lunes", "martes", "miercoles", "jueves", "viernes", "sabado", "domingo")
MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio"),
    *("julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"),
)
_UP_TO_29 = """cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis
    diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco veintiseis
    veintisiete veintiocho veintinueve"""
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_HUNDREDS = "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos"
NUMBERS = {word: value for value, word in enumerate(_UP_TO_29.split())} | {"veintiun": 21, "veintiuna": 21, "cien": 100}
NUMBERS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 3)}
NUMBERS |= {word: 100 * value for value, word in enumerate(_HUNDREDS.split(), 1)}

NAMES_A_CARD = re.compile(
    r"(?i)\b(?:tarjeta(?: de (?:cr[eé]dito|d[eé]bito))?|c[oó]digo de seguridad)"
    r"(?:[\s,.:]+(?:n[uú]mero|es|el|la))*[\s,:#-]*$"
)

RELATIVES = (
    r"hij[oa]|hijit[oa]|nin[oa]|nen[ea]|bebe|espos[oa]|marido|mujer|pareja|novi[oa]|mama|papa|madre|padre|herman[oa]"
    r"|abuel[oa]|abuelit[oa]|niet[oa]|sobrin[oa]|ti[oa]|prim[oa]|suegr[oa]|cunad[oa]|amig[oa]|vecin[oa]|senora"
    r"|chamac[oa]|chiquit[oa]|peque"
)
SMALL_WORDS = vocabulary(
    """a al ante con de del desde e el ella ellas ellos en entre es esa esas ese eso esos esta estas este esto estos
    hasta la las le les lo los me mi mis muy ni no nos o para pero por que se si sin sobre son su sus te tu tus u un
    una unas uno unos usted ustedes y ya yo"""
)
# Words that are nobody's name and no service, in any trade.
ORDINARY = SMALL_WORDS.union(
    NUMBERS,
    [day for day in WEEKDAYS if day != "domingo"],
    vocabulary("""abierto abren aca
    acuerdo adios agenda agendar agendarme ahi ahora ahorita algo alguien algun alguna alguno
    alla alli alo anos anote antes apartar apellido apellidos apunte apuntar aqui asi atender atiendan atiende aun
    aunque ayer ayuda ayudar bien buen buena buenas bueno buenos busco cada cambiar cambio cancelar casa casi cierto
    cita citas claro clienta cliente como completo confirmar confirmo correcto correo cosa costo cobran creo cual
    cuales cualquier cualquiera cuando cuanto cuarto cuesta cuestan da dan dar darme deja dejar dejeme deme despues
    dia dias dice diga digame digo dije disculpa disculpe disponibilidad disponible disponibles donde dura duena
    dueno entonces era escribe espacio espanol espera espere estaba estamos estan estar estoy exacto favor fecha fin
    fijese fue gracias gusta gustaria gusto ha haber habia habla hablar hablo hace hacen hacer hacerle hacerme
    hacerse hagan han hay he hecho hola hora horario horas hoy hueco iba igual importa informacion ingles ir libre
    listo llama llamada llamaba llamando llamar llamo llevar luego lugar mal manana mas media mediodia mejor menos
    mensaje mes meses mia minuto minutos mio mira mire misma mismo momento mucha muchas mucho nada nadie necesita
    necesitaba necesito noche nombre normal nosotros nueva nuevo numero nunca ocupo ofrecen oiga ok otra otro oye
    parece pasa pasado pasar pedir perdon perdone perfecto persona personas poco poder podemos podria podrian poner
    ponga pongalo porque posible precio precios pregunta prefiero primer primera primero programar pronto proxima
    proximo pueda puede pueden puedo pues quien quiere quieren queremos queria quiero quisiera rato regular repetir
    repita reserva reservacion reservar revisar saber sabe sacar sale se sea segundo seguro semana semanas sencillo
    senor senora senorita ser seria servicio servicios siempre siguiente solo somos soy tal tambien tampoco tarda
    tarde telefono temprano tendra tendran tendria tendrian tener tenemos tenga tengan tengo tenia tiempo tiene
    tienen toda todas todavia todo todos traer turno ultima ultimo urgente va vale vamos vea veces venga venir ver
    verdad vez viene visita voy
    acabo adelante agendame agendeme agendarle agendo agarrar ah anotar anoteme anterior aparte aparteme apuntarme
    apunteme ay campo chance citita coger conseguir conviene cuento dame dando darle den denme dieron dijeron dijo
    diera dieran encanta encantaria espacito estaria estuve fijate fui ganas hablaba hablando haga hagame hara hiciera
    hicieran huequito justo llegar llego lugarcito mande molestia nuestra nuestro onda pasarme pedi pensando pense
    ponerme pongame porfa preguntar prisa pudiera pudieran puedan puedes quedo queda quisieramos rapido rapidito ratito
    reservarme sacarle sacarme saliendo salgo salga seguida seguido servidor servidora servirle sirve sino tardecito
    tempranito tengais tenerla tuviera tuvieran unico urge veo verme vean viendo volver vuelva"""),
)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    text = _NAILS.sub("unia", text)
    text = unaccented(text).replace("&", " y ").replace("\U0001f44d", " ok ").replace("'", "")
    text = re.sub(r"\b(?:uju+m?|aja+|mm+[- ]?hm+|mhm+)\b", "aja", text)
    return " ".join(
        _SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+", text) if not _FILLERS.fullmatch(word)
    )


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Of a plain word: "corte", "cortes" and "cortarme" share one."""
    word = re.sub(r"(?<=\w\w[aei]r)(?:me|se|le|te|nos|les)?(?:l[oa]s?)?$", "", word)
    return re.sub(r"(?<=\w{3})(?:aciones|acion|amiento|ando|iendo|[ai]d[oa]s?|[aei]r|[ae]n|[aeo]s?|s)$", "", word)


def in_digits(words: Sequence[str]) -> list[str]:
    """Word for word, with numbers as digits: "cincuenta y cinco" becomes "55" and two empty words."""
    written, bare = list(words), [plain(word) for word in words]
    at = 0
    while at < len(words):
        if bare[at] not in NUMBERS:
            at += 1
            continue
        start, value, room = at, NUMBERS[bare[at]], _room(bare[at])
        at += 1
        while at < len(words) and words[at - 1][-1].isalpha():
            following = bare[at + 1] if at + 1 < len(words) else ""
            unit = 1 if following in ("un", "una") else NUMBERS.get(following, 0)
            if bare[at] == "mil" and value == 2:
                value, room, at = 2000, 100, at + 1
            elif room == 10 and bare[at] == "y" and 0 < unit < 10:
                value, room, at = value + unit, 0, at + 2
            elif room == 100 and 0 < NUMBERS.get(bare[at], 0) < 100:
                value, room, at = value + NUMBERS[bare[at]], _room(bare[at]), at + 1
            else:
                break
        mark = words[at - 1][-1] if words[at - 1][-1] in ",.?!;" else ""
        written[start:at] = [f"{value}{mark}", *[""] * (at - start - 1)]
    return written


def _room(word: str) -> int:
    """What may be added to a number is less than this."""
    return 100 if word in _HUNDREDS.split() else 10 if word in _TENS.split() else 0
