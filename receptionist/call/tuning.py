"""Every threshold of turn-taking. Silences are as the detector reports them, up to 0.05 s after they begin."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wait:
    """A silence that grows with the log odds that the caller has more to say, as their words show them."""

    least_seconds: float
    most_seconds: float
    grows_from_odds: float
    usual_seconds: float  # where a language gives no odds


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
    longest_answer_seconds: float = 15.0  # of talk, without its pauses, where a few words were asked for
    longest_talk_seconds: float = 30.0  # elsewhere, unless it is a message
    longest_utterance_seconds: float = 120.0

    # The silence that ends a turn.
    complete_seconds: float = 0.15  # the least: fluent speech has gaps of up to 0.13
    plain_answer: Wait = Wait(0.15, 1.0, -1.5, usual_seconds=0.15)
    to_the_point: Wait = Wait(0.15, 1.1, -2.0, usual_seconds=0.22)  # a question, or a request with its particulars
    open_ended: Wait = Wait(0.2, 1.1, -2.6, usual_seconds=0.45)  # "I'd like to book a haircut", "Saturday morning"
    terse_request: Wait = Wait(0.2, 1.1, -0.5, usual_seconds=0.45)  # "I need a trim", from a caller in a hurry
    objection: Wait = Wait(0.45, 1.1, -1.5, usual_seconds=0.45)  # to a read-back; a no is often followed by its cure
    half_answer: Wait = Wait(0.15, 1.0, -2.6, usual_seconds=0.7)  # "next week", or a first name
    lone_day: Wait = Wait(0.75, 1.1, -2.0, usual_seconds=0.7)  # where a time was asked for too
    told_request: Wait = Wait(0.2, 1.3, -2.2, usual_seconds=1.0)  # a request within a story
    lead_in: Wait = Wait(0.3, 1.3, -3.5, usual_seconds=1.1)  # a hello, a story, or words that mean nothing yet
    odds_to_the_most: float = 1.5  # how much further the odds rise before a wait is at its longest
    blip_seconds: float = 0.19  # after a sound without words
    after_their_nod_seconds: float = 0.45  # before our reply goes on
    consent_seconds: float = 1.0
    acknowledge_after_seconds: float = 0.28  # within that second
    unfinished_seconds: float = 1.4
    # Once we have cut in on a caller, their pause and a little more is the least that we wait, up to these limits.
    own_pause_margin_seconds: float = 0.1
    most_own_pause_seconds: float = 0.9
    most_own_pause_after_an_answer_seconds: float = 0.5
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
    other_voice_semitones: float = 6.0  # one voice does not stay this far from its own pitch
    room_gone_ratio: float = 0.1
    room_gone_seconds: float = 3.0
    doubtful_gone_seconds: float = 1.2  # sooner, if it may have been the caller after all
    noisy_recognise_after_seconds: float = 0.25
    noisy_seconds: float = 0.6  # the least that ends a turn

    # The keypad.
    key_pause_seconds: float = 3.0
    key_tone_seconds: float = 0.3

    # Nobody is left waiting.
    no_input_seconds: float = 7.0
    nod_after_seconds: float = 6.5  # of talk. A nod lets a pause pass first, which makes 8 at most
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
