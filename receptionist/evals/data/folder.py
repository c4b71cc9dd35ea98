"""Reads the data files of a folder, and scores each with its own marker."""

import json
from collections.abc import Callable
from pathlib import Path

from receptionist.evals.data.calls import mark_call, replaying
from receptionist.evals.data.scores import Marks, Measure, Score
from receptionist.evals.data.utterances import MARKERS
from receptionist.language.rows import Row, understand_row

_FILES = [f"{name}.jsonl" for name in (*MARKERS, "sgd_calls")]
_NOW_IF_NONE = "2019-03-01T08:00:00"  # the sets without a `now` have no resolved dates either


class DataError(Exception):
    """The data cannot be scored. The message names the file and line."""


def score_folder(folder: Path) -> list[Score]:
    found = [folder / name for name in _FILES if (folder / name).is_file()]
    if not found:
        raise DataError(f"{folder} holds none of these files: {', '.join(_FILES)}.")
    return [score for path in found for score in score_file(path)]


def score_file(path: Path) -> list[Score]:
    if path.stem != "sgd_calls":
        unsaid = {"now": _NOW_IF_NONE, "language": "es" if path.stem.endswith("_es") else "en"}
        return _score(path, lambda row: understand_row(unsaid | row), MARKERS[path.stem])
    with replaying() as replay:
        return _score(path, lambda row: replay.play(row) if row["outcome"] == "booked" else None, mark_call)


def _score(path: Path, run: Callable[[Row], Row | None], mark: Callable[[Row, Row], Marks]) -> list[Score]:
    scores: dict[Measure, Score] = {}
    for index, line in enumerate(path.read_bytes().splitlines()):
        if not line.strip():
            continue
        try:
            row = json.loads(line.decode("utf-8-sig"))
            got = run(row)
            if got is None:
                continue
            evidence = {key: row[key] for key in ("id", "text", "expect", "goal") if key in row} | {"got": got}
            for measure, counts in mark(row, got):
                scores.setdefault(measure, Score(measure)).add(index, counts, evidence)
        except KeyError as error:
            raise DataError(f"{path}, line {index + 1}: the key {error} is missing.") from error
        except (ValueError, TypeError, IndexError) as error:
            raise DataError(f"{path}, line {index + 1}: {error}") from error
    if not scores:
        raise DataError(f"{path} has no row that can be scored.")
    return sorted(scores.values(), key=lambda score: (score.measure.target is None, score.measure.counts_faults))
