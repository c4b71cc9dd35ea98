"""Hearing and speaking."""

from receptionist.speech.model_files import SpeechError
from receptionist.speech.service import Speech, load_speech

__all__ = ["Speech", "SpeechError", "load_speech"]
