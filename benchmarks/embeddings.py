"""Cold embedding throughput, against a plain padded batch-32 loop over the same tokens.

python benchmarks/embeddings.py [--model NAME] [--reports N] [--median-words N...]
"""

import argparse
import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from survhouse import export
from survhouse.radiology.encoder import Encoder
from survhouse.radiology.model_files import model_folder
from survhouse.settings.export import ExportSettings

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
from fake_warehouse import write_warehouse

VOCABULARY = """the is of with no and there are in left right lung pleural effusion opacity heart size normal
stable mild tube tip above carina compared to prior study findings impression acute fracture seen."""


def synthetic_reports(count: int, median_words: int) -> list[str]:
    """Random words. Lengths are log-normal: many short radiographs, a few long CT reports."""
    rng = np.random.default_rng(median_words)
    lengths = np.ceil(rng.lognormal(np.log(median_words), 0.7, count)).astype(int)
    return [" ".join(rng.choice(VOCABULARY.split(), length)) for length in lengths]


@torch.inference_mode()
def plain_loop(encoder: Encoder, texts: list[str]) -> np.ndarray:
    """The same chunks, 32 at a time in their own order, each batch padded to its longest."""
    chunks, owners = encoder.chunks(texts)
    sums = np.zeros((len(texts), encoder.model.config.hidden_size))
    for start in range(0, len(chunks), 32):
        batch = encoder.tokenizer.pad({"input_ids": chunks[start : start + 32]}, return_tensors="pt")
        batch = batch.to(encoder.model.device)
        hidden = encoder.model(**batch).last_hidden_state * batch["attention_mask"][..., None]
        np.add.at(sums, owners[start : start + 32], hidden.sum(dim=1).cpu().numpy())
    return sums / np.bincount(owners, list(map(len, chunks)))[:, None]


def timed_export(home: Path, model: str) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        tensors = export("mimiciv", home / "tensors", {"radiology_model": model}, home=home)
    return time.perf_counter() - start, tensors.train.rad


def compare(model: str, encoder: Encoder, texts: list[str]) -> str:
    start = time.perf_counter()
    expected = plain_loop(encoder, texts)
    plain = time.perf_counter() - start
    stays = range(len(texts))
    with tempfile.TemporaryDirectory() as folder:
        home = write_warehouse(
            folder,
            "mimiciv",
            settings={"radiology": True},
            cohort=[(stay, stay, 24, "train") for stay in stays],
            labels=[(stay, 24, 48.0, 1) for stay in stays],
            reports=[(stay, 24, texts[stay]) for stay in stays],
        )
        cold, vectors = timed_export(home, model)
        cached, _ = timed_export(home, model)
    tokens = sum(map(len, encoder.chunks(texts)[0]))
    return (
        f"{tokens:,} tokens: plain loop {plain:.1f} s, cold export {cold:.1f} s ({plain / cold:.1f}x), "
        f"cached export {cached:.2f} s, largest difference {np.abs(vectors - expected).max():.0e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--reports", type=int, default=160)
    parser.add_argument("--median-words", type=int, nargs="+", default=[60, 180])
    args = parser.parse_args()
    encoder = Encoder(model_folder(args.model), ExportSettings().radiology_max_tokens, 32)
    plain_loop(encoder, ["warm up"])
    for words in args.median_words:
        result = compare(args.model, encoder, synthetic_reports(args.reports, words))
        print(f"median {words} words, {result}", flush=True)


if __name__ == "__main__":
    main()
