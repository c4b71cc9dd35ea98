"""Settings, from the environment or `.env`."""

from receptionist.settings.fields import Settings
from receptionist.settings.loading import SettingsError, load_settings, unknown_settings
from receptionist.settings.values import Endpoint

__all__ = ["Endpoint", "Settings", "SettingsError", "load_settings", "unknown_settings"]
