"""Counting rows against a target."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from receptionist.language.rows import Row


@dataclass(frozen=True)
class Measure:
    dataset: str
    name: str
    target: float | None = None  # None: for information
    counts_faults: bool = False  # then fewer is better, and the target is a ceiling


# For one row: each measure that applies to it, and whether the row counts towards it.
Marks = Iterable[tuple[Measure, bool]]


@dataclass
class Tally:
    count: int = 0
    rows: int = 0

    @property
    def rate(self) -> float:
        return self.count / self.rows if self.rows else 0.0


@dataclass
class Score:
    measure: Measure
    overall: Tally = field(default_factory=Tally)
    held_out: Tally = field(default_factory=Tally)
    failures: list[Row] = field(default_factory=list)

    def add(self, index: int, counts: bool, evidence: Row) -> None:
        """Every fourth row is held out: its failures are counted but never shown, so no rule is fitted to them."""
        is_held_out = index % 4 == 3
        for tally in (self.overall, self.held_out) if is_held_out else (self.overall,):
            tally.count += counts
            tally.rows += 1
        if counts == self.measure.counts_faults and not is_held_out:
            self.failures.append(evidence)

    @property
    def met(self) -> bool | None:
        target = self.measure.target
        if target is None:
            return None
        return self.overall.rate <= target if self.measure.counts_faults else self.overall.rate >= target
