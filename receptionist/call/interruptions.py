"""Which sounds are the caller taking the floor, and which leave the reply standing."""

from rapidfuzz import fuzz, utils

from receptionist.call.tuning import Tuning
from receptionist.call.utterance import Utterance
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import Answer, Asked, Chat, Danger, Meaning, Need, Steer
from receptionist.speech.detector import pitch_of


class Line:
    """What this call has taught us about how the caller sounds, and how loud our own echo is."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.caller_level: float | None = None
        self.caller_pitch: float | None = None
        self.echo_ceiling = 0.0  # while we speak, quieter frames are not the caller

    def learn_caller(self, utterance: Utterance) -> None:
        self.caller_level = (utterance.level + (self.caller_level or utterance.level)) / 2
        if not utterance.is_cut_short:
            self.caller_pitch = pitch_of(utterance.last(utterance.seconds)) or self.caller_pitch

    def learn_echo(self, utterance: Utterance) -> None:
        self.echo_ceiling = max(self.echo_ceiling, min(1.5 * utterance.level, self._loudest_echo))

    def is_background(self, utterance: Utterance) -> bool:
        """A television, or someone across the room."""
        return utterance.level < (self.caller_level or 0) * self._tuning.background_level_ratio

    def is_worth_stopping_for(self, utterance: Utterance, false_stops: int) -> bool:
        """On a noisy line each false stop raises the bar, so that the reply gets to its end."""
        excess_stops = max(false_stops + 1 - self._tuning.easy_stops, 0)
        is_long_enough = utterance.voiced_seconds >= excess_stops * self._tuning.seconds_for_each_further_stop
        return is_long_enough and not self.is_background(utterance)

    def is_echo(self, utterance: Utterance) -> bool:
        """The words alone cannot tell: a caller picks an offered time by repeating it."""
        theirs = utils.default_process(utterance.text or "")
        ours = utils.default_process(" ".join(utterance.our_words))
        if not theirs or utterance.level >= self._loudest_echo or len(theirs) > len(ours) + 5:
            return False
        return fuzz.partial_ratio(f" {theirs} ", f" {ours} ") >= 80

    @property
    def _loudest_echo(self) -> float:
        return (self.caller_level or self._tuning.usual_level) * self._tuning.echo_level_ratio


def is_only_chatter(utterance: Utterance, meaning: Meaning) -> bool:
    """Talk that we had to cut short. Almost any story can be read as a need, so one told over us must fit a service."""
    need = meaning.one(Need)
    is_no_need_of_ours = need is not None and not (need.services or meaning.details.services or meaning.one(Danger))
    return utterance.is_cut_short and (meaning.says_nothing or (utterance.onset.during_reply and is_no_need_of_ours))


def only_acknowledges(utterance: Utterance, meaning: Meaning, turn: Turn, *, news_unheard: bool) -> bool:
    """Words that ask for nothing but the rest of the reply."""
    onset, moves = utterance.onset, meaning.moves
    has_content = any(not isinstance(act, Answer | Steer | Chat) for act in meaning.acts) and not meaning.says_nothing
    if not onset.during_reply or has_content or not moves <= {"thank_you", "greeting", "presence", "backchannel"}:
        return False
    if news_unheard and ("thank_you" in moves or meaning.answer == "yes"):
        return True
    if "thank_you" in moves or meaning.answer == "no":
        return False
    if moves & {"presence", "greeting"}:
        return not onset.after_question
    if turn.asked == Asked.CONFIRM and meaning.answer == "yes":
        return onset.heard < turn.facts_parts  # too early to count; the rest of the read-back asks again
    is_nod = "backchannel" in moves or (meaning.answer == "yes" and " " not in (utterance.text or ""))
    return is_nod and not onset.after_question
