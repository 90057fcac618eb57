"""Texts to vectors: the mean of a transformer's last layer over all of a text's tokens."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from survhouse.errors import SurvhouseError

# On a CPU, batches that stay in its cache are the fastest; a GPU wants them as large as allowed.
_TOKENS_PER_CPU_BATCH = 512


class Encoder:
    def __init__(self, folder: Path, max_tokens: int, batch_size: int, restore_case: bool = False) -> None:
        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        case = {"do_lower_case": False} if restore_case else {}
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, **safely, **case)
            model, loading = AutoModel.from_pretrained(
                folder, weights_only=True, output_loading_info=True, **safely
            )
        except Exception as error:  # each file format has errors of its own
            raise SurvhouseError(
                f"Cannot load radiology_model from {folder}: its files are damaged, or it needs code of its "
                f"own, which survhouse never runs. ({str(error).partition(chr(10))[0]})"
            ) from error
        untrained = [
            name for name in loading["missing_keys"] if "pooler" not in name
        ]  # we do our own pooling
        if untrained or model.config.is_encoder_decoder:
            raise SurvhouseError(
                f"radiology_model in {folder} is not a whole text encoder. Use one like BERT."
            )
        device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.model = model.float().eval().to(device)
        positions = getattr(model.config, "max_position_embeddings", max_tokens)
        self.max_tokens = min(max_tokens, self.tokenizer.model_max_length, positions)
        self._batch_size = batch_size
        self._batch_tokens = _TOKENS_PER_CPU_BATCH if device.type == "cpu" else batch_size * self.max_tokens

    def __call__(self, texts: list[str]) -> np.ndarray:
        """A float32 vector for each text. A long one is split into chunks, whose tokens all count alike."""
        chunks, owners = self.chunks(texts)
        lengths = np.array([len(chunk) for chunk in chunks])
        sums = np.zeros((len(texts), self.model.config.hidden_size))
        batches = list(self._batches(lengths))
        with self._workers() as pool:
            results = pool.map(lambda batch: self._token_sums([chunks[index] for index in batch]), batches)
            np.add.at(sums, owners[np.concatenate(batches)], np.concatenate(list(results)))
        return (sums / np.bincount(owners, lengths)[:, None]).astype(np.float32)

    def chunks(self, texts: list[str]) -> tuple[list[list[int]], np.ndarray]:
        """Token ids in runs that fit the model, special tokens included, and each run's text."""
        tokens = self.tokenizer(
            texts, truncation=True, max_length=self.max_tokens, return_overflowing_tokens=True
        )
        return tokens["input_ids"], np.array(tokens["overflow_to_sample_mapping"])

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Chunks of like length, so that almost nothing is padding."""
        left = np.argsort(-lengths, kind="stable")
        while len(left):
            size = np.clip(self._batch_tokens // lengths[left[0]], 1, self._batch_size)
            batch, left = np.split(left, [size])
            yield batch

    @contextmanager
    def _workers(self) -> Iterator[ThreadPoolExecutor]:
        """A batch on each core is faster than all cores on one batch."""
        threads = torch.get_num_threads()
        n_workers = threads if self.model.device.type == "cpu" else 1
        try:
            with ThreadPoolExecutor(n_workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
                yield pool
        finally:
            torch.set_num_threads(threads)

    @torch.inference_mode()
    def _token_sums(self, chunks: list[list[int]]) -> np.ndarray:
        rows = [torch.tensor(chunk) for chunk in chunks]
        ids = pad_sequence(rows, batch_first=True, padding_value=self.tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(self.model.device)
        try:
            hidden = self.model(input_ids=ids.to(mask.device), attention_mask=mask).last_hidden_state
        except torch.OutOfMemoryError:
            raise SurvhouseError("The GPU ran out of memory. Lower radiology_batch_size and go on.") from None
        return (hidden * mask[..., None]).sum(dim=1).cpu().numpy()
