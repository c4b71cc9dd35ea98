"""Whole scripted conversations, graded on the final database."""

from receptionist.evals.scripts.loading import ScriptError, load_scripts
from receptionist.evals.scripts.playing import ScriptResult, run_script, run_scripts

__all__ = ["ScriptError", "ScriptResult", "load_scripts", "run_script", "run_scripts"]
