"""Finds a recogniser's model, and converts it the first time."""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

from receptionist.speech.model_files import SpeechError, hub_file

MOONSHINE = "onnx-community/moonshine-base-ONNX"
WHISPER_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_MOONSHINE_FILES = ("tokenizer.json", "onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx")
_MOONSHINE_FOLDER = "base-1"  # count up whenever moonshine_conversion.py changes what it writes


def converted_moonshine(cache_folder: Path, fetch: bool = True) -> Path:
    target = cache_folder / "moonshine" / _MOONSHINE_FOLDER
    if not target.is_dir():
        sources = [hub_file(MOONSHINE, name, fetch) for name in _MOONSHINE_FILES]
        if not fetch:
            raise SpeechError(f"{MOONSHINE} is not converted yet.")
        _convert("Moonshine", sources, target)
    return target


def converted_whisper(model: str, cache_folder: Path, fetch: bool = True) -> Path:
    """A folder that CTranslate2 can load, for a name on the hub or a folder, in either format."""
    folder = Path(model).expanduser()
    if (folder / "model.bin").is_file():
        _require(folder, ("config.json", "tokenizer.json"))
        return folder
    version = model
    if folder.is_dir():
        _require(folder, WHISPER_FILES)
        version = f"{folder.resolve()} {(folder / 'model.safetensors').stat().st_mtime_ns}"
    elif folder.is_absolute() or model.startswith("."):
        raise SpeechError(f"RECEPTIONIST_WHISPER_MODEL: there is no folder {folder}.")
    target = cache_folder / "whisper" / f"{folder.name}-{hashlib.sha256(version.encode()).hexdigest()[:12]}"
    if target.is_dir():
        return target
    source = folder if folder.is_dir() else _download(model, fetch)
    if (source / "model.bin").is_file():
        return source
    if not fetch:
        raise SpeechError(f"{model} is not converted yet.")
    _convert("Whisper", [source], target)
    return target


def _require(folder: Path, names: tuple[str, ...]) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise SpeechError(f"RECEPTIONIST_WHISPER_MODEL: {folder} lacks {', '.join(missing)}.")


def _download(repository: str, fetch: bool) -> Path:
    config = hub_file(repository, "config.json", fetch)
    already_converted = b'"suppress_ids"' in config.read_bytes()
    names = ("model.bin", "tokenizer.json") if already_converted else WHISPER_FILES
    for name in names:
        hub_file(repository, name, fetch)
    if already_converted:
        try:
            hub_file(repository, "vocabulary.txt", fetch)
        except SpeechError:
            hub_file(repository, "vocabulary.json", fetch)
    return config.parent


def _convert(kind: str, sources: list[Path], target: Path) -> None:
    converter = Path(__file__).with_name(f"{kind.lower()}_conversion.py")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix="converting-") as scratch:
        draft = Path(scratch) / "model"
        command: list[str | Path] = [sys.executable, "-P", converter, *sources, draft]
        result = subprocess.run(command, capture_output=True, text=True, check=False)  # noqa: S603 - our own program
        if result.returncode:
            cause = result.stderr.strip().rpartition("\n")[2] or "the converter was stopped, perhaps short of memory"
            raise SpeechError(f"Could not convert {sources[0]} as a {kind} model: {cause}")
        try:
            draft.rename(target)
        except OSError:
            if not target.is_dir():  # otherwise another process got there first
                raise
