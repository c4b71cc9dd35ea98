"""English, as the reader sees a language."""

from pathlib import Path

from receptionist.language.en import (
    answers,
    classes,
    cues,
    danger,
    details,
    questions,
    remarks,
    steering,
    text,
    waitlist_requests,
    when,
)
from receptionist.language.interface import Language

LANGUAGE = Language(
    folder=Path(__file__).parent,
    tidy=text.tidy,
    plain=text.plain,
    lift_waitlist=waitlist_requests.read_waitlist_request,
    read_details=details.read_details,
    read_when=when.read_when,
    read_two_bookings=details.read_two_bookings,
    read_answer=answers.read_answer,
    read_question=questions.read_question,
    split_questions=questions.split_questions,
    implied_topic=questions.implied_topic,
    speaks_of_appointments=cues.speaks_of_appointments,
    named_task=cues.named_task,
    read_remarks=remarks.read_remarks,
    for_whom=remarks.for_whom,
    audience_words=remarks.AUDIENCE_WORDS,
    names_a_thing=questions.names_a_thing,
    unknown_words=questions.unknown_words,
    asks=questions.asks,
    asks_for_a_service=questions.asks_for_a_service,
    key_words=questions.key_words,
    verdict=questions.VERDICT,
    set_phrase=steering.set_phrase,
    speaks_of_people=steering.speaks_of_people,
    lone_pleasantry=steering.lone_pleasantry,
    certain_moves=steering.certain_moves,
    points_at=steering.points_at,
    names_an_emergency=danger.names_an_emergency,
    names_a_warning_sign=danger.names_a_warning_sign,
    is_about_an_animal=danger.is_about_an_animal,
    find_phrase=danger.find_phrase,
    is_about_a_vehicle=danger.is_about_a_vehicle,
    read_class_talk=classes.read_class_talk,
)
