"""Spanish, as the reader sees a language."""

from pathlib import Path

from receptionist.language.en.text import tidy
from receptionist.language.es import answers, classes, cues, danger, details, gloss, questions, remarks, terms, text
from receptionist.language.interface import Language
from receptionist.language.model.multilingual import MULTILINGUAL_MODEL, HeadTagger

LANGUAGE = Language(
    folder=Path(__file__).parent,
    tidy=tidy,
    plain=text.plain,
    lift_waitlist=cues.lift_waitlist,
    read_details=details.read_details,
    read_when=gloss.read_when,
    read_two_bookings=details.read_two_bookings,
    read_answer=answers.read_answer,
    read_question=questions.read_question,
    split_questions=questions.split_questions,
    implied_topic=questions.implied_topic,
    speaks_of_appointments=cues.speaks_of_appointments,
    named_task=cues.named_task,
    names_a_thing=questions.names_a_thing,
    unknown_words=questions.unknown_words,
    need_words=questions.need_words,
    key_words=questions.key_words,
    verdict=questions.VERDICT,
    set_phrase=cues.set_phrase,
    certain_moves=cues.certain_moves,
    points_at=cues.points_at,
    names_an_emergency=danger.names_an_emergency,
    find_phrase=danger.find_phrase,
    is_about_a_vehicle=danger.is_about_a_vehicle,
    read_class_talk=classes.read_class_talk,
    read_remarks=remarks.read_remarks,
    for_whom=terms.for_whom,
    audience_words=terms.AUDIENCE_WORDS,
    linking_words=text.SMALL_WORDS,
    names_a_warning_sign=danger.names_a_warning_sign,
    danger_worth_asking=0.11,
    sentences=MULTILINGUAL_MODEL,
    kind_of_tagger=HeadTagger,
)
