"""Hearing and speaking."""

from receptionist.speech.model_files import SpeechError
from receptionist.speech.service import Speech, fetch_models, load_speech

__all__ = ["Speech", "SpeechError", "fetch_models", "load_speech"]
