"""A groomer and a plumber."""

from tests.support.desk import salon


def groomer(groom=(), **changes):
    sizes = [
        {"id": "small", "name": "Small", "aliases": ["pug"], "minutes": 60, "price": "$60"},
        {"id": "medium", "name": "Medium", "aliases": ["corgi"], "minutes": 75, "price": "$75"},
        {"id": "large", "name": "Large", "aliases": ["labrador"], "minutes": 105, "price": "$95"},
    ]
    full = {"id": "groom", "name": "Full groom", "description": "Bath and haircut", "minutes": 60, "variants": sizes}
    services = [
        full | {"add_ons": ["nails", "fleas"], "ask_variant": "How big is your dog?", "recall_weeks": 6} | dict(groom),
        {"id": "nails", "name": "Nail trim", "minutes": 15, "price": "$15"},
        {"id": "fleas", "name": "Flea dip", "minutes": 15, "price": "from $20"},
    ]
    usual = {"services": services, "staff": [{"id": "jo", "name": "Jo"}], "online_booking": {"enabled": True}}
    return salon(**usual | {"faq": []} | changes)


def plumber(**changes):
    away = {"at_customer": True, "travel_minutes": 30, "arrival_window_minutes": 120}
    repair = {"id": "repair", "name": "Repair visit", "description": "Leaks, drains and toilets", "fallback": True}
    services = [
        repair | away | {"minutes": 90, "price": "$129"},
        {"id": "remodel", "name": "Bathroom remodel", "lead_only": True},
        {"id": "inspection", "name": "Inspection", "minutes": 30} | away,
    ]
    usual = {"services": services, "staff": [{"id": "sam", "name": "Sam"}], "online_booking": {"enabled": True}}
    return salon(**usual | {"faq": [], "service_area": ["20001", "2001*"]} | changes)
