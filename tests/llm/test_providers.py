import json
import subprocess
import sys
from dataclasses import replace

import pytest

from receptionist.app import build_core, create_app
from receptionist.llm import providers
from receptionist.llm.interface import Message, ModelError, ToolCall
from receptionist.llm.providers import PROVIDERS_FOR_OWN_KEY, chain_from, client_for_key, clients_from
from receptionist.settings import Settings, SettingsError, load_settings
from tests.llm.vendor import FOR_GUESS, FOR_TOOLS, GOOD, KEY, SIGNATURE, THINKING, WORDS, Guess, Raw, Says, Vendor
from tests.support.desk import salon
from tests.support.scripted_model import ScriptedClient

ENTRIES = [
    "openai:gpt-6-luna",
    "anthropic:claude-haiku",
    "gemini:gemini-3-flash",
    "groq:openai/gpt-oss-20b",
    "groq:llama-3.3-70b",
    "openrouter:meta/llama:free",
    "ollama:llama3:8b",
    "lmstudio:qwen",
    "compatible:any",
]
each_provider = pytest.mark.parametrize("entry", ENTRIES)
each_sdk = pytest.mark.parametrize("entry", ENTRIES[:2])


def settings(**given):
    return Settings(_env_file=None, **given)


@pytest.fixture
def connect(monkeypatch):
    """connect(entry, *answers) gives a client made from settings, and the vendor that it reaches."""
    vendors = []

    def connect(entry, *answers):
        provider = entry.partition(":")[0]
        vendors.append(vendor := Vendor(provider))
        vendor.answers = answers or vendor.answers
        if provider in ("gemini", "groq", "openrouter"):
            monkeypatch.setitem(providers._HOSTED, provider, vendor.url)
        if provider in ("ollama", "lmstudio"):
            vendor.key = "none"
        (client,) = clients_from(
            settings(llm=entry, **{f"{provider}_base_url": vendor.url, f"{provider}_api_key": KEY})
        )
        assert client.base_url == vendor.url
        return client, vendor

    yield connect
    for vendor in vendors:
        vendor.close()


@each_provider
def test_structured_output_is_asked_for_in_the_providers_own_way(connect, entry):
    client, vendor = connect(entry)
    assert client.complete(FOR_GUESS, 10).parsed == Guess.model_validate_json(GOOD)
    (body,) = vendor.bodies
    assert (client.name, body["model"]) == (entry, entry.partition(":")[2])
    assert "response_format" in body or "output_config" in body
    assert all(word in json.dumps(body) for word in ("Be brief.", WORDS, "cancel", "title"))


@each_provider
def test_tool_calls_and_their_results_make_a_round_trip(connect, entry):
    client, vendor = connect(entry, Says(days=("Monday", "Friday")), Says("Both are free."))
    asked = client.complete(FOR_TOOLS, 10).message
    assert [(call.name, json.loads(call.arguments)["day"]) for call in asked.tool_calls] == [
        ("agenda", "Monday"),
        ("agenda", "Friday"),
    ]
    results = [Message("tool", "[]", answers=call.id) for call in asked.tool_calls]
    following = replace(FOR_TOOLS, messages=(*FOR_TOOLS.messages, asked, *results))
    assert client.complete(following, 10).message.text == "Both are free."
    if signed := {"gemini": SIGNATURE, "anthropic": THINKING}.get(vendor.provider):
        assert json.dumps(signed) in json.dumps(vendor.bodies[1])


@each_provider
def test_a_provider_can_take_over_from_another_whose_call_was_broken(connect, entry):
    client, _ = connect(entry, Says("Sorry."))
    broken = Message("assistant", tool_calls=(ToolCall("functions.agenda:0", "agenda", '{"day": '),))
    messages = (*FOR_TOOLS.messages, broken, Message("tool", "not JSON", answers="functions.agenda:0"))
    assert client.complete(replace(FOR_TOOLS, messages=messages), 10).message.text == "Sorry."


@each_provider
def test_a_failure_is_named_without_a_retry_the_key_or_anybodys_words(connect, entry):
    client, vendor = connect(entry)
    error = {"error": {"message": f"{KEY} {WORDS}"}}
    for count, (answer, cause) in enumerate(
        [
            (Raw(400, [error]), "refused (HTTP 400)"),
            (Raw(401, error), "the key was refused"),
            (Raw(404, error), "no such model"),
            (Raw(429, error, {"retry-after": "60"}), "rate limit"),
            (Raw(503, b"<html>"), "in trouble"),
            (Raw(307, {}, {"location": vendor.url + "/elsewhere"}), "HTTP 307"),
            (Raw(200, error), "could not be read"),
            (Raw(200, b"<html>"), "could not be read"),
            (Raw(200, b" " * 1_100_000), "too large: over 1,000,000 bytes"),
            (Says(GOOD, ending="cut"), "cut off"),
            (Says(GOOD, ending="refusal"), "declined"),
            (Says(), "empty"),
        ],
        start=1,
    ):
        vendor.answers = [answer]
        with pytest.raises(ModelError) as failure:
            client.complete(FOR_GUESS, 10)
        said = str(failure.value)
        assert said.startswith(entry) and cause in said and KEY not in said and WORDS not in said
        assert len(vendor.bodies) == count


@each_sdk
@pytest.mark.parametrize("stall", ["hang", "trickle"])
def test_the_deadline_covers_the_whole_request_and_drops_the_connection(connect, entry, stall):
    client, vendor = connect(entry, stall)
    with pytest.raises(ModelError, match="no answer in time"):
        client.complete(FOR_GUESS, 0.25)
    assert vendor.dropped.wait(5)


@each_sdk
def test_a_server_that_is_down_is_named_as_such(connect, entry):
    client, vendor = connect(entry)
    vendor.close()
    with pytest.raises(ModelError, match="the connection failed"):
        client.complete(FOR_GUESS, 10)


@each_sdk
def test_an_answer_off_the_schema_gets_one_repair_and_no_more(connect, entry):
    client, vendor = connect(entry, Says('{"intent": "dance"}'), Says(GOOD), Says("Booked!"))
    assert client.complete(FOR_GUESS, 10).parsed.intent == "book"
    assert "intent: Input should be" in json.dumps(vendor.bodies[1]["messages"][-1])
    with pytest.raises(ModelError, match="does not fit"):
        client.complete(FOR_GUESS, 10)
    assert len(vendor.bodies) == 4


def test_thinking_and_a_code_fence_cost_no_second_request(connect):
    client, vendor = connect("ollama:qwen", Says(f"<think>{{hm}}</think>Sure!\n```json\n{GOOD}\n```"))
    assert client.complete(FOR_GUESS, 10).parsed.intent == "book"
    assert len(vendor.bodies) == 1


@pytest.mark.parametrize(
    ("entry", "field", "refusals"),
    [("compatible:x", "response_format", 2), (ENTRIES[1], "output_config", 1)],
)
def test_what_a_model_does_not_support_is_left_out_from_then_on(connect, entry, field, refusals):
    refusal = Raw(400, {"error": {"message": f"Unsupported parameter: '{field}'"}})
    client, vendor = connect(entry, *[refusal] * refusals, Says(GOOD))
    assert client.complete(FOR_GUESS, 10).parsed == client.complete(FOR_GUESS, 10).parsed
    assert [field in body for body in vendor.bodies] == [True] * refusals + [False, False]
    assert "cancel" in json.dumps(vendor.bodies[-1])


@pytest.mark.parametrize(
    ("entry", "least"),
    [
        *(("openai:gpt-6-luna", "none"), ("openai:gpt-6.2-sol", "low"), ("openai:older", None)),
        *(("gemini:gemini-3-flash", "minimal"), ("gemini:gemini-3-pro", "low")),
        *(("groq:openai/gpt-oss-20b", "low"), ("groq:qwen/qwen3.6-27b", "none"), ("groq:llama-3.3-70b", None)),
        *(("openrouter:qwen/qwen3.6-27b", "none"), ("openrouter:deepseek/r1", "minimal"), ("openrouter:llama", None)),
        *(("ollama:qwen3:8b", "none"), ("ollama:gpt-oss:20b", "low"), ("compatible:qwen3:8b", "none")),
        *(("anthropic:claude-haiku-5-5", "disabled"), ("anthropic:claude-sonnet-5-5", "between_tools")),
        *(("anthropic:claude-opus-5-5", "low"), ("anthropic:claude-haiku-4-5", None)),
    ],
)
def test_each_model_is_asked_for_the_least_effort_that_it_takes_and_has_room_for_it(connect, entry, least):
    client, vendor = connect(entry)
    request = replace(FOR_GUESS, max_tokens=400)
    assert client.complete(request, 10).parsed
    refusals = vendor.refused_efforts
    assert client.complete(request, 10).parsed
    assert vendor.efforts == [least, least] and vendor.refused_efforts == refusals
    assert all("schema" in json.dumps(body) for body in vendor.bodies)


@pytest.mark.parametrize("entry", ["openai:gpt-6.2-sol", "anthropic:claude-opus-5-5"])
def test_the_effort_is_remembered_even_when_the_answer_comes_too_late(connect, entry):
    client, vendor = connect(entry, "hang", Says(GOOD))
    with pytest.raises(ModelError, match="in time"):
        client.complete(FOR_GUESS, 1)
    refusals = vendor.refused_efforts
    assert client.complete(FOR_GUESS, 10).parsed and vendor.refused_efforts == refusals


def test_openrouter_keeps_the_effort_when_it_is_the_schema_that_no_backend_takes(connect):
    nowhere = Raw(404, {"error": {"message": "No endpoints found that can handle the requested parameters."}})
    client, vendor = connect("openrouter:qwen/qwen3.6-27b", nowhere, nowhere, Says(GOOD))
    assert client.complete(FOR_GUESS, 10).parsed
    assert (vendor.efforts[-1], vendor.bodies[-1]["response_format"]) == ("none", {"type": "json_object"})


def test_tool_calls_without_ids_or_with_objects_for_arguments_are_made_regular(connect):
    call = {"function": {"name": "agenda", "arguments": {"day": "Monday"}}}
    client, _ = connect("ollama:x", Raw(200, {"choices": [{"message": {"tool_calls": [call, call]}}]}))
    first, second = client.complete(FOR_TOOLS, 10).message.tool_calls
    assert first.id != second.id and first.arguments == '{"day": "Monday"}'


@each_provider
def test_the_sdks_variables_and_cookies_reach_no_provider(connect, entry, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "private")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: private\nAuthorization: Bearer private")
    client, vendor = connect(entry)
    client.complete(FOR_GUESS, 10)
    client.complete(FOR_GUESS, 10)
    assert "private" not in str(vendor.headers[1]) and "cookie" not in vendor.headers[1]


def test_a_hanging_provider_leaves_the_turn_to_the_next(connect):
    (_, first), (_, second) = connect("openai:a", "hang"), connect("anthropic:b")
    addresses = {"openai_base_url": first.url, "anthropic_base_url": second.url}
    chain = chain_from(
        settings(llm=" OpenAI:a , anthropic: b,", openai_api_key=KEY, anthropic_api_key=KEY, **addresses)
    )
    assert chain.complete(FOR_GUESS, 1).parsed.intent == "book"
    assert (chain.name, len(first.bodies)) == ("openai:a,anthropic:b", 1)


def test_own_keys_share_a_connection_and_never_each_others_key(connect):
    _, vendor = connect("openai:a")
    owners = settings(openai_base_url=vendor.url, openai_api_key="the-owners")
    for number in range(5):
        vendor.key = f"key-{number}"
        assert client_for_key(owners, "openai", "a", f" key-{number}\n").complete(FOR_GUESS, 10).parsed
    assert len(vendor.ports) == 1


def test_an_own_key_goes_to_the_providers_fixed_address():
    moved = settings(anthropic_base_url="http://127.0.0.1:1")
    addresses = {client_for_key(moved, provider, "model", KEY).base_url for provider in PROVIDERS_FOR_OWN_KEY}
    assert len(addresses) == 5 and all(address.startswith("https://") for address in addresses)


@pytest.mark.parametrize(
    "given",
    [("ollama", "m", KEY), ("claude", "m", KEY), ("groq", "", KEY), ("groq", "m", ""), ("groq", "m", f"{KEY}\nX: é")],
)
def test_a_bad_own_key_is_refused_without_quoting_it(given):
    with pytest.raises(ModelError) as refusal:
        client_for_key(settings(), *given)
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize(
    ("llm", "message"),
    [
        ("gpt-6-luna", 'no provider "gpt-6-luna"'),
        ("ollama", "write ollama:MODEL"),
        ("ollama:a groq:b", "commas between"),
        ("groq:a", "GROQ_API_KEY: must be set"),
        ("openai:a", "OPENAI_API_KEY: must be set"),
        ("compatible:a", "RECEPTIONIST_COMPATIBLE_BASE_URL"),
        ("claude:haiku", "RECEPTIONIST_CLAUDE_COMMAND"),
    ],
)
def test_a_bad_entry_is_explained(llm, message):
    with pytest.raises(SettingsError, match=message):
        chain_from(settings(llm=llm))


def test_the_chain_and_its_key_can_come_from_the_env_file(connect, tmp_path, monkeypatch):
    _, vendor = connect("openai:a")
    (tmp_path / ".env").write_text(f"RECEPTIONIST_LLM=openai:a\nOPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={vendor.url}/\n")
    monkeypatch.chdir(tmp_path)
    assert chain_from(load_settings()).complete(FOR_GUESS, 10).parsed
    assert KEY not in repr(load_settings())


def test_no_sdk_is_loaded_without_a_model():
    program = (
        "import sys; from receptionist.llm.providers import Settings, chain_from;"
        "print(chain_from(Settings.model_construct()), {'openai', 'anthropic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "None set()"


def test_a_client_given_to_the_core_reaches_the_routes_inside_a_chain(sqlite_url):
    given = settings(database_url=sqlite_url, voice_mode="gather")
    core = build_core(given, business=salon(), llm=ScriptedClient(lambda _: 1 / 0))
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        create_app(given, core=core).state.backend.llm.complete(FOR_GUESS, 10)
    core.database.close()
