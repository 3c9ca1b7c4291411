"""The real runtime and tokenizer, on a model that only looks each word's vector up."""

import json

import numpy as np
import pytest

from models.coding.embedding import Embedding
from quayline.bank.vectors import cached_embedding
from quayline.errors import QuaylineError
from tests.quayline.bank.texts import code, coded
from tests.support import configure

pytest.importorskip("onnxruntime")

WORDS = {"?": [0, 0, 1], "bicycle": [1, 0, 0], "fahrrad": [1, 0, 0], "squid": [0, 1, 0]}
FLOAT, INT64 = 1, 7


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Encode (number, value) pairs as Protocol Buffers; onnx.proto gives the numbers."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def lookup_model(vectors):
    def declared(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    shape = [(1, size) for size in vectors.shape]
    table = message(*shape, (2, FLOAT), (8, b"table"), (9, vectors.tobytes()))
    node = message((1, b"table"), (1, b"input_ids"), (2, b"tokens"), (4, b"Gather"))
    ends = (11, declared(b"input_ids", INT64)), (12, declared(b"tokens", FLOAT))
    graph = message((1, node), (2, b"lookup"), (5, table), *ends)
    return message((1, 8), (7, graph), (8, message((2, 13))))


@pytest.fixture
def port(site):
    folder = site.root / "words"
    folder.mkdir()
    (folder / "model.onnx").write_bytes(lookup_model(np.array(list(WORDS.values()), np.float32)))
    model = {"type": "WordLevel", "vocab": {w: n for n, w in enumerate(WORDS)}, "unk_token": "?"}
    tokenizer = {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return configure(site, '[coding]\nembedding = "words"')


def test_an_embedding_finds_goods_by_a_word_that_is_spelt_nothing_like_them(port):
    code(port, "FAHRRAD")

    assert coded(port, "code") == {"FAHRRAD": "871200"}


def test_a_vector_is_made_once(port, monkeypatch):
    first = cached_embedding(port, "cargo")(["squid bicycle", "squid"])
    made, embed = [], Embedding.__call__
    monkeypatch.setattr(Embedding, "__call__", lambda s, t: made.extend(t) or embed(s, t))

    second = cached_embedding(port, "cargo")(["squid", "bicycle", "squid bicycle"])

    assert made == ["bicycle"]
    assert first == pytest.approx(np.array([[0.5**0.5, 0.5**0.5, 0], [0, 1, 0]]))
    assert second.tolist() == [first[1].tolist(), [1, 0, 0], first[0].tolist()]


def test_a_folder_without_a_sound_model_is_named(port):
    (port.root / "words" / "model.onnx").write_text("not a model")
    with pytest.raises(QuaylineError, match="'words' cannot be loaded"):
        cached_embedding(port, "cargo")

    with pytest.raises(QuaylineError, match=r"nowhere must hold tokenizer\.json"):
        cached_embedding(configure(port, '[coding]\nembedding = "./nowhere"'), "cargo")
