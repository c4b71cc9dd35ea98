"""Staff's everyday requests, read without a model.

Days, times, repeats, names and amounts are read by the callers' grammar. What is here is staff's own: orders, time
off, titles and shorthand. A message becomes a `line`, from which each rule takes the words that it reads. A word left
over that looks like a date, a number or an exception makes the request `unclear`.
"""

from receptionist.language.en.staff.messages import is_a_withdrawal, read_request
from receptionist.language.en.staff.people import words_of
from receptionist.language.en.staff.when import day_counted_from

__all__ = ["day_counted_from", "is_a_withdrawal", "read_request", "words_of"]
