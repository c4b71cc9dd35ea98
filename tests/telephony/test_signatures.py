import httpx
import pytest

from receptionist.simulator.tunnel import new_sid
from receptionist.telephony.twilio import addresses

WEBHOOKS = [
    path for name, path in vars(addresses).items() if name.isupper() and path[0] == "/" and path != addresses.MEDIA
]


def ring(carrier, signature=None, **fields):
    fields = {"CallSid": new_sid("CA"), "From": "+12025550134"} | fields
    return carrier.tunnel.post(carrier.tunnel.public_url + "/twilio/voice", fields, signature)


@pytest.mark.parametrize("path", WEBHOOKS)
@pytest.mark.parametrize("signature", ["", "L/OH5YylLD5NRKLltdqwSvS0BnU="])
def test_every_webhook_refuses_a_missing_or_wrong_signature(carrier, path, signature):
    response = carrier.tunnel.post(carrier.tunnel.public_url + path, {"CallSid": new_sid("CA")}, signature)
    assert response.status_code == 403


def test_empty_padded_and_non_ascii_fields_are_signed_as_they_are(carrier):
    assert ring(carrier, FromZip="", CallerName=" Zoë & Søn + co ").status_code == 200


@pytest.mark.parametrize(
    ("signed_url", "signed_caller", "status"),
    [
        ("https://desk.example.com/twilio/voice", "+12025550134", 200),
        ("https://desk.example.com:443/twilio/voice", "+12025550134", 200),
        ("https://desk.example.com/twilio/voice", "+12025550135", 403),
        ("https://desk.example.com/twilio/voice?turn=1", "+12025550134", 403),
        ("{inner}/twilio/voice", "+12025550134", 403),
    ],
)
def test_the_signature_covers_the_public_address_and_the_fields(carrier, signed_url, signed_caller, status):
    inner, fields = carrier.tunnel.server_url, {"CallSid": new_sid("CA"), "From": "+12025550134"}
    signature = carrier.account.sign(signed_url.format(inner=inner), fields | {"From": signed_caller})
    headers = {"X-Twilio-Signature": signature}
    assert httpx.post(inner + "/twilio/voice", data=fields, headers=headers, trust_env=False).status_code == status


@pytest.mark.parametrize("setting", ["TWILIO_AUTH_TOKEN", "RECEPTIONIST_PUBLIC_URL"])
def test_a_missing_setting_refuses_calls_and_is_named_in_the_log(serve, caplog, setting):
    with serve(**{setting: ""}) as carrier:
        caplog.clear()
        assert ring(carrier).status_code == 403
    assert setting in caplog.text


def test_a_request_without_a_call_is_refused_by_name(carrier):
    response = ring(carrier, CallSid="")
    assert response.status_code == 400 and "CallSid" in response.text


def test_a_form_with_too_many_fields_is_refused_by_its_limit(carrier):
    response = ring(carrier, **{f"Field{number}": "" for number in range(501)})
    assert response.status_code == 400 and "500 fields" in response.text


def test_an_oversized_body_is_refused_and_other_calls_go_on(carrier, phone):
    call = carrier.dial(phone)
    assert ring(carrier, CallerName="a" * 3_000_000).status_code == 413
    assert call.say("I'd like a haircut").asked not in ("open", None)
