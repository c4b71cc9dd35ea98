import pytest

from receptionist.settings import Settings
from receptionist.speech import load_speech


@pytest.fixture(scope="module")
def real_speech():
    speech = load_speech(Settings(_env_file=None))
    yield speech
    speech.close()
