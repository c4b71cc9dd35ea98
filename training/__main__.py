"""python -m training [LANGUAGE]: writes `tagger.onnx`, `clauses.npz` and `needs.npz` into that language's folder."""

import argparse
from pathlib import Path

from training import clauses, needs, tagger

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("language", nargs="?", default="en")
parser.add_argument("--only", choices=["tagger", "clauses", "needs"], nargs="+", default=["tagger", "clauses", "needs"])
parser.add_argument("--passes", type=int, default=3)
parser.add_argument("--held-out", type=float, default=0, help="the share of examples to score instead of training on")
arguments = parser.parse_args()

folder = Path(__file__).parent.parent / "receptionist" / "language" / arguments.language
if "tagger" in arguments.only:
    tagger.train(folder / "examples", folder / "tagger.onnx", arguments.passes, arguments.held_out)
if "clauses" in arguments.only:
    clauses.train(folder / "examples", folder / "clauses.npz", arguments.held_out)
if "needs" in arguments.only:
    needs.train(folder / "examples" / "needs.tsv", folder / "needs.npz")
