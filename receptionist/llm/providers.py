"""From settings, or a user's own key, to clients. Nothing here sends a request."""

import os
import re
import shutil

from receptionist.extras import MissingExtra, require_extra
from receptionist.llm.chain import Chain
from receptionist.llm.claude_command import ClaudeCommand
from receptionist.llm.interface import Client, ModelError
from receptionist.settings import Settings, SettingsError

_HOSTED = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "groq": "https://api.groq.com/openai/v1",
    "openrouter": "https://openrouter.ai/api/v1",
}
PROVIDERS_FOR_OWN_KEY = tuple(_HOSTED)
PROVIDERS = (*_HOSTED, "ollama", "lmstudio", "compatible", "claude")

_MODEL_NAME = re.compile(r"(?!-)[!-~]{1,200}")
_KEY = re.compile(r"[!-~]{1,500}")


def chain_from(settings: Settings) -> Client | None:
    clients = clients_from(settings)
    return Chain(clients) if clients else None


def clients_from(settings: Settings) -> list[Client]:
    """One for each entry of RECEPTIONIST_LLM. Raises `SettingsError`."""
    return [_client(settings, entry.strip()) for entry in (settings.llm or "").split(",") if entry.strip()]


def client_for_key(settings: Settings, provider: str, model: str, key: str) -> Client:
    """Needs no closing. A user never chooses the address. Raises `ModelError`, which quotes nothing they typed."""
    model, key = model.strip(), key.strip()
    if provider not in PROVIDERS_FOR_OWN_KEY:
        raise ModelError(f"The provider must be one of {', '.join(PROVIDERS_FOR_OWN_KEY)}.")
    if not _MODEL_NAME.fullmatch(model):
        raise ModelError("Give the model's name as the provider writes it, without spaces.")
    if not _KEY.fullmatch(key):
        raise ModelError("That does not look like a key. Copy it again.")
    moved = settings.openai_base_url if provider == "openai" else None
    try:
        return _connect(provider, model, moved or _HOSTED[provider], key)
    except MissingExtra as error:
        raise ModelError(str(error)) from None


def _client(settings: Settings, entry: str) -> Client:
    provider, _, model = entry.partition(":")
    provider, model = provider.strip().lower(), model.strip()
    if provider not in PROVIDERS:
        # The entry is not quoted whole, in case it is a key in the wrong place.
        raise SettingsError(
            f'RECEPTIONIST_LLM: there is no provider "{provider[:12]}". '
            f"Write provider:model, with one of {', '.join(PROVIDERS)}"
        )
    if not _MODEL_NAME.fullmatch(model):
        raise SettingsError(f"RECEPTIONIST_LLM: write {provider}:MODEL, with commas between entries")
    if provider == "claude":
        if (program := shutil.which(settings.claude_command)) is None:
            raise SettingsError(f'RECEPTIONIST_CLAUDE_COMMAND: there is no program "{settings.claude_command}"')
        return ClaudeCommand(model, os.path.abspath(program))
    base_url = getattr(settings, f"{provider}_base_url", None) or _HOSTED.get(provider)
    key = getattr(settings, f"{provider}_api_key", None)
    if base_url is None:
        raise SettingsError("RECEPTIONIST_COMPATIBLE_BASE_URL: must be set, since RECEPTIONIST_LLM names compatible")
    if key is None and base_url == _HOSTED.get(provider):
        raise SettingsError(f"{provider.upper()}_API_KEY: must be set, since RECEPTIONIST_LLM names {provider}")
    return _connect(provider, model, base_url, key or "none")


def _connect(provider: str, model: str, base_url: str, key: str) -> Client:
    # An SDK is slow to import and large, so only one in use is loaded: now, rather than while a caller waits.
    if provider == "anthropic":
        require_extra("anthropic", "A model from Anthropic")
        from receptionist.llm import anthropic_messages

        return anthropic_messages.connect(provider, model, base_url, key)
    from receptionist.llm import openai_compatible

    return openai_compatible.connect(provider, model, base_url, key)
