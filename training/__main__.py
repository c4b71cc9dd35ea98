"""python -m training [LANGUAGE]: writes the trained files into that language's folder."""

import argparse

from receptionist.language.interface import language_for, readable_languages
from receptionist.language.model.multilingual import HeadTagger, MultilingualModel
from receptionist.language.model.sentences import SentenceModel
from training import clauses, endings, head, matching, pairs, tagger

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("language", nargs="?", default="en", choices=readable_languages())
parts = ["tagger", "clauses", "matching", "needs", "faq", "endings"]
parser.add_argument("--only", choices=parts, nargs="+", default=parts)
parser.add_argument("--passes", type=int, help="3 for a whole tagger, and 12 for a head")
parser.add_argument("--held-out", type=float, default=0, help="the share of examples to score instead of training on")
arguments = parser.parse_args()

language = language_for(arguments.language)
folder, examples = language.folder, language.folder / "examples"
model: SentenceModel
if language.kind_of_tagger is HeadTagger:
    model = MultilingualModel()
    if "tagger" in arguments.only:
        head.train(examples, folder / "head.onnx", arguments.passes or 12, arguments.held_out, model)
    if "matching" in arguments.only:
        matching.train_alone(folder, model)
else:
    model = SentenceModel()
    if {"tagger", "matching"} & set(arguments.only):  # they share the encoder
        tagger.train(folder, arguments.passes or 3, arguments.held_out)
    if "endings" in arguments.only:
        endings.train(examples, folder / "endings.npz", arguments.held_out, model)
if "clauses" in arguments.only:
    clauses.train(examples, folder / "clauses.npz", arguments.held_out, model)
for part in ("needs", "faq"):
    if part in arguments.only and (examples / f"{part}.tsv").exists():
        pairs.train(examples / f"{part}.tsv", folder / f"{part}.npz", model, language.need_words)
