"""Scores on labelled data that was written outside this project."""

from receptionist.evals.data.folder import DataError, score_file, score_folder

__all__ = ["DataError", "score_file", "score_folder"]
