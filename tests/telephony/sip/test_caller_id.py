import pytest

from receptionist.telephony.sip.caller_id import as_dialled, read_caller

NUMBER = "+14155550123"
FROM = f"sip:{NUMBER}@trunk.example"
PASSED = f"<sip:{NUMBER};verstat=TN-Validation-Passed@trunk.example>"


@pytest.mark.parametrize(
    ("peer", "country", "number"),
    [
        (FROM, "US", NUMBER),
        ("sip:14155550123@192.0.2.1:5060", "US", NUMBER),
        ("sip:415-555-0123@pbx;user=phone", "US", NUMBER),
        ("sip:%2B14155550123;npdi@pbx", "GB", NUMBER),
        ("tel:+1-415-555-0123", "US", NUMBER),
        ("sip:442079460123@pbx", "US", "+442079460123"),
        ("sip:02079460123@pbx", "GB", "+442079460123"),
        ("sip:0014155550123@pbx", "GB", NUMBER),
        ("sip:5550123@pbx", "US", ""),
        ("sip:201@pbx", "US", ""),
        ("sip:0000000000@pbx", "US", ""),
        ("sip:1800FLOWERS@pbx", "US", ""),
        ("sip:pbx.example", "US", ""),
    ],
)
def test_a_number_is_read_as_lines_write_it(peer, country, number):
    assert read_caller(peer, {}, country, True) == (number, "")


@pytest.mark.parametrize(
    ("peer", "headers", "caller_id"),
    [
        ("sip:trunk@pbx", {"p-asserted-identity": f"<tel:{NUMBER}>"}, NUMBER),
        ("sip:trunk@pbx", {"P-Asserted-Identity": f'"tel:{NUMBER};" <sip:201@pbx>'}, ""),
        (FROM, {"P-Asserted-Identity": "<tel:+12025550100>"}, NUMBER),
        ("sip:Anonymous@anonymous.invalid", {"P-Asserted-Identity": PASSED}, "anonymous"),
        (FROM, {"Privacy": "id;critical"}, "anonymous"),
        (FROM, {"Privacy": "none"}, NUMBER),
    ],
)
def test_a_withheld_number_stays_withheld_and_a_name_is_no_number(peer, headers, caller_id):
    assert read_caller(peer, headers, "US", True)[0] == caller_id


@pytest.mark.parametrize(
    ("headers", "trusts", "verdict"),
    [
        ({"P-Asserted-Identity": PASSED, "P-Attestation-Indicator": "A"}, True, "TN-Validation-Passed-A"),
        ({"From": f"<{FROM};verstat=TN-Validation-Passed-A>;tag=1"}, True, "TN-Validation-Passed-A"),
        ({"P-Asserted-Identity": PASSED, "P-Attestation-Indicator": "A"}, False, ""),
        ({"P-Asserted-Identity": PASSED, "P-Attestation-Indicator": "B"}, True, ""),
        ({"P-Asserted-Identity": PASSED}, True, ""),
        ({"P-Asserted-Identity": "<tel:+12025550100;verstat=TN-Validation-Passed-A>"}, True, ""),
        ({"From": f'";verstat=TN-Validation-Passed-A" <{FROM}>'}, True, ""),
        ({"P-Asserted-Identity": PASSED.replace("Passed", "Failed")}, False, "TN-Validation-Failed"),
    ],
)
def test_only_a_trusted_line_can_vouch_and_only_for_the_number_shown(headers, trusts, verdict):
    assert read_caller(FROM, headers, "US", trusts) == (NUMBER, verdict)


@pytest.mark.parametrize(
    ("style", "country", "dialled"),
    [
        ("e164", "GB", "+442079460123"),
        ("digits", "GB", "442079460123"),
        ("national", "GB", "02079460123"),
        ("national", "US", "011442079460123"),
    ],
)
def test_a_number_is_dialled_as_the_line_wants_it(style, country, dialled):
    assert as_dialled("+442079460123", style, country) == dialled
