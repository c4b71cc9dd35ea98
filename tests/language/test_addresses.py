import pytest

from receptionist.business.places import is_in_area
from receptionist.business.prices import total
from receptionist.language.addresses import lexicon_for, lift_place


@pytest.mark.parametrize(
    ("text", "asked_for", "address", "postcode"),
    [
        ("It's 12 Oak Street, 20001", "address", "12 Oak Street", "20001"),
        ("oh, one twenty three Main St. two double oh one one", "address", "123 Main St", "20011"),
        ("12345 Main Street", "address", "12345 Main Street", None),
        ("12345 Main Street 20001-1234", "address", "12345 Main Street", "20001"),
        ("44 Maple Drive apartment 3B and the zip is 20012", "address", "44 Maple Drive apartment 3B", "20012"),
        ("1600 16th Street NW, Washington, DC 20009", "address", "1600 16th Street NW, Washington, DC", "20009"),
        ("14 Elm Road N.W., Washington, D.C. 20010.", "address", "14 Elm Road NW, Washington, DC", "20010"),
        ("Flat 2, 14 Elm Road", "address", "Flat 2, 14 Elm Road", None),
        ("12 P Street", "address", "12 P Street", None),
        ("9 Larkspur", "address", "9 Larkspur", None),
        ("Rose Cottage, Mill Lane", "address", "Rose Cottage, Mill Lane", None),
        ("a leak at 7 Hill Road, come Friday at 9", "", "7 Hill Road", None),
        ("twenty thousand and eleven", "postcode", None, "20011"),
        ("2, 0, 0, 0, 1.", "postcode", None, "20001"),
        ("200 01", "postcode", None, "20001"),
        ("20,001", "postcode", None, "20001"),
        ("two oh oh one", "postcode", None, None),
        ("Friday at 10 am", "address", None, None),
        ("can you come at 3 on Friday", "address", None, None),
        ("I don't know", "address", None, None),
        ("one moment please", "address", None, None),
        ("give me two seconds", "address", None, None),
        ("my budget is 20000", "", None, None),
        ("No, sorry, it's 20012", "", None, "20012"),
        ("ring 202 555 0134", "", None, None),
        ("the one down the road", "", None, None),
        ("is 3 the only way", "", None, None),
    ],
)
def test_an_address_is_told_from_other_numbers(text, asked_for, address, postcode):
    place = lift_place(text, lexicon_for("en"), "US", asked_for)
    assert (place.address, place.postcode) == (address, postcode)


def test_other_countries_and_languages():
    assert lift_place("S W 1 A, 1 A A", lexicon_for("en"), "GB", "postcode").postcode == "SW1A1AA"
    place = lift_place("vivo en calle Mayor 12, dos cero cero cero uno", lexicon_for("es"), "US", "address")
    assert (place.address, place.postcode) == ("calle Mayor 12", "20001")
    assert (
        is_in_area("sw1a 1aa", ["SW1A"]) and not is_in_area("SW11 1AA", ["SW1"]) and not is_in_area("20002", ["2000"])
    )


@pytest.mark.parametrize(
    ("prices", "amount"),
    [
        (["$95", "$15.50", "Free"], "$110.50"),
        (["$1,200", "$15"], "$1,215"),
        (["12,50 €", "10 €"], "22,50 €"),
        *(([price, "$15"], None) for price in ("from $60", "$60+", "$60-80", "$60/hr", "£60", "$1.200", None)),
    ],
)
def test_only_plain_amounts_add_up(prices, amount):
    assert total(prices) == amount
