"""Every threshold of turn-taking. Silences are as the detector reports them, up to 0.1 s after they begin."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Hearing. Speech must be likelier to begin than to go on.
    speech_begins_probability: float = 0.5
    speech_lasts_probability: float = 0.35
    lead_in_seconds: float = 0.35  # kept from before the detector fired
    shortest_speech_seconds: float = 0.06
    shortest_wordless_seconds: float = 0.3  # a briefer sound without words gets no answer
    recognise_after_seconds: float = 0.09
    faded_level_ratio: float = 0.03  # of the loudest frame; once the voice is this faint, recognition starts at once
    draft_every_seconds: float = 0.6
    split_after_seconds: float = 5.0  # longer speech is recognised in pieces, cut at a pause
    split_pause_seconds: float = 0.25
    longest_piece_seconds: float = 20.0
    longest_utterance_seconds: float = 45.0
    longest_patient_utterance_seconds: float = 120.0

    # The silence that ends a turn.
    complete_seconds: float = 0.15
    to_the_point_seconds: float = 0.22
    blip_seconds: float = 0.19  # after a sound without words
    open_ended_seconds: float = 0.45
    half_answer_seconds: float = 0.7  # a day with no time, or a first name
    puzzling_seconds: float = 1.1  # words that mean nothing yet are usually half a sentence, misheard
    story_seconds: float = 1.0  # a hello, an introduction or a story usually leads up to something
    consent_seconds: float = 1.0
    acknowledge_after_seconds: float = 0.28  # within that second
    unfinished_seconds: float = 1.5
    cut_off_extra_seconds: float = 0.35
    same_breath_seconds: float = 0.4  # speech that resumes this soon is recognised together with what came before
    continuation_seconds: float = 1.5  # speech that resumes this soon belongs to the turn before

    # Interruptions.
    barge_in_seconds: float = 0.09
    easy_stops: int = 2  # in one reply; after these it takes words, or ever longer sound
    seconds_for_each_further_stop: float = 0.8
    echo_delay_seconds: float = 0.4
    echo_level_ratio: float = 0.5  # of the caller's level
    background_level_ratio: float = 0.15
    usual_level: float = 0.15  # assumed until the caller has spoken

    # A noisy room. Levels are those of the loudest frame.
    # Talk is the room's once it has stayed for so many seconds below such a share of the voice before it.
    far_talk: tuple[tuple[float, float], ...] = ((2.5, 0.2), (4.5, 0.33))
    far_crowd: tuple[float, float] = (2.5, 0.5)  # if it is also as even as only a crowd is
    # A caller's own voice can sink this far, so here the turn ends but keeps all its words.
    doubtful_talk: tuple[float, float] = (6.0, 0.66)
    room_seconds: float = 4.5  # so is a sound of this length that has no words,
    least_contrast: float = 4.0  # or never falls to this fraction of its level, as one voice does between syllables,
    faint_ratio: float = 0.25  # or stays below this share of the caller's level
    there_first_seconds: float = 0.6
    room_gone_ratio: float = 0.1
    room_gone_seconds: float = 3.0
    noisy_recognise_after_seconds: float = 0.25
    noisy_seconds: float = 0.6  # the least that ends a turn

    # The keypad.
    key_pause_seconds: float = 3.0
    key_tone_seconds: float = 0.3

    # Nobody is left waiting.
    no_input_seconds: float = 7.0
    patient_no_input_seconds: float = 30.0
    guess_until_seconds: float = 2.2  # of the caller's silence; leaves time to be speaking by 2.5
    guess_before_holding_seconds: float = 0.2  # an answer would have to queue behind the holding phrase
    holding_after_seconds: float = 1.5
    holding_again_seconds: float = 6.0
    turn_deadline_seconds: float = 20.0
    recognition_deadline_seconds: float = 8.0
    synthesis_deadline_seconds: float = 10.0
    mark_grace_seconds: float = 3.0
    longest_call_seconds: float = 15 * 60
    overtime_seconds: float = 60.0  # allowed past that, to end between turns
