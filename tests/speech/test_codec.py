import numpy as np

from receptionist.speech.codec import decode_mulaw, encode_mulaw


def test_codes_have_the_values_of_the_standard():
    assert list(decode_mulaw(bytes([0xFF, 0xFE, 0xEF, 0x80, 0x00])) * 32768) == [0, 8, 132, 32124, -32124]


def test_every_code_but_negative_zero_survives_a_round_trip():
    codes = bytes(code for code in range(256) if code != 0x7F)
    assert encode_mulaw(decode_mulaw(codes)) == codes


def test_loud_audio_is_clipped_and_does_not_wrap():
    assert encode_mulaw(np.array([1, 3, -1, -3], np.float32)) == b"\x80\x80\x00\x00"
