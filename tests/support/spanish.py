"""A salon that speaks English and Spanish, with some of its own words left untranslated."""

from tests.support.desk import salon

SERVICES = [
    {
        "id": "haircut",
        "name": "Haircut",
        "minutes": 30,
        "price": "$40",
        "es": {"name": "Corte de pelo", "aliases": ["corte"]},
    },
    {"id": "color", "name": "Hair color", "minutes": 90, "price": "from $110", "es": {"name": "Tinte"}},
]
FAQ = [
    {
        "question": "Is there parking?",
        "answer": "There is free parking behind the shop.",
        "es": {"question": "¿Hay estacionamiento?", "answer": "Hay estacionamiento gratis detrás del local."},
    },
    {"question": "Can I bring my dog?", "answer": "Dogs are welcome.", "es": {"question": "¿Puedo traer a mi perro?"}},
]


def bilingual(**changes):
    staff = [{"id": "maria", "name": "Maria"}, {"id": "james", "name": "James"}]
    return salon(**{"languages": ["en", "es"], "services": SERVICES, "staff": staff, "faq": FAQ} | changes)
