"""A sentence embedding from an ONNX file. It needs the `embedding` extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

# A description says what the goods are within its first words, and the cost grows with length.
MOST_TOKENS = 48
BATCH = 64


class Embedding:
    """Turns texts into unit vectors: the mean of a transformer's token vectors."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        self.session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        own = Tokenizer.from_file(tokenizer)
        own.padding, own.truncation = None, Truncation(MOST_TOKENS)
        self.tokenizer = own.compile()

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        lengths = np.array([len(ids) for ids in tokens])
        vectors: dict[int, np.ndarray] = {}
        # Texts of one length go together, so no time is spent on padding.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
                pooled = self._pooled(np.array([tokens[row] for row in batch], np.int64))
                vectors.update(zip(batch, pooled, strict=True))
        return np.array([vectors[row] for row in range(len(tokens))], np.float32)

    def _pooled(self, ids: np.ndarray) -> np.ndarray:
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        inputs = {wanted.name: known[wanted.name] for wanted in self.session.get_inputs()}
        output = self.session.run(None, inputs)[0]
        pooled = output.mean(axis=1) if output.ndim == 3 else output
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
