"""Find an encoder's files and fingerprint them, without importing torch."""

import hashlib
import json
import os
import re
from pathlib import Path

from survhouse.errors import SurvhouseError, require_extra
from survhouse.outputs import fingerprints

# Of each list, the first pattern that matches is the one that transformers reads.
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]
_VOCABULARY = ["tokenizer.json", "vocab.*", "*.model"]
_SMALL_FILES = ["*.json", "*.txt", "*.model"]


def model_folder(model: str) -> Path:
    """The folder of a model, given as one or as a hub name. The hub is asked only if no copy is here."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _from_hub(model)
    if not _is_complete(folder):
        raise SurvhouseError(
            f"radiology_model {model} lacks config.json, a tokenizer or weights. "
            "Give a folder written by save_pretrained, for both the model and its tokenizer."
        )
    return folder


def fingerprint(folder: Path, max_tokens: int, restore_case: bool = False) -> str:
    """Changes whenever a text's vector could, and not when the folder merely moves."""
    files = [*folder.glob("config.json"), *folder.glob("tokenizer_config.json")]
    files += [*_first_match(folder, _VOCABULARY), *_first_match(folder, _WEIGHTS)]
    digests = fingerprints(folder, [file.name for file in files])
    parts = [str(max_tokens), *digests.values(), *(["cased"] if restore_case else [])]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def loses_case(folder: Path) -> bool:
    """Whether a BERT tokenizer would lower-case text for a model whose vocabulary has capitals.

    It does so unless told otherwise, and Bio_ClinicalBERT comes with no tokenizer settings.
    """
    try:
        if (folder / "tokenizer.json").is_file():
            model = json.loads((folder / "tokenizer.json").read_bytes())["model"]
            words = list(model["vocab"]) if "max_input_chars_per_word" in model else []  # WordPiece alone
        else:
            words = [word for file in folder.glob("vocab.txt") for word in file.read_text("utf-8").split()]
        settings = [json.loads(file.read_bytes()) for file in folder.glob("tokenizer_config.json")]
        is_lowered = all(each.get("do_lower_case", True) for each in settings)
    except (ValueError, KeyError, TypeError, AttributeError):
        return False  # loading the model will say that its files are damaged
    return is_lowered and any(re.fullmatch("[A-Z][a-z]+", word) for word in words)


def _from_hub(model: str) -> Path:
    require_extra("radiology", "transformers")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
        if isinstance(config, str) and _is_complete(Path(config).parent):
            return Path(config).parent
        # Weights come last, so that a cut-off download is seen to be incomplete.
        for patterns in (_SMALL_FILES, _WEIGHTS[:1], _WEIGHTS[1:]):
            folder = Path(snapshot_download(model, allow_patterns=patterns))
            if _is_complete(folder):
                break
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise SurvhouseError(
            f"radiology_model {model} is not a folder, and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name. On a closed network, download the model elsewhere "
            "and give its folder."
        ) from error
    return folder


def _is_complete(folder: Path) -> bool:
    return all(_first_match(folder, patterns) for patterns in (["config.json"], _VOCABULARY, _WEIGHTS))


def _first_match(folder: Path, patterns: list[str]) -> list[Path]:
    return next((files for pattern in patterns if (files := sorted(folder.glob(pattern)))), [])
