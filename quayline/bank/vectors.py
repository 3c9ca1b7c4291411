"""The site's sentence embedding, with the vectors that it has made kept under .work/."""

import hashlib
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from models.coding.embedding import Embedding
from models.coding.local import Embed
from quayline.errors import QuaylineError
from quayline.files import replacing
from quayline.site import Site

TOKENIZER = "tokenizer.json"
MODELS = ("model.onnx", "onnx/model.onnx")


def cached_embedding(site: Site, kind: str) -> Embed | None:
    """Return the embedding that the settings name, if any."""
    name = site.settings.coding.embedding
    if not name:
        return None
    model, tokenizer = model_files(name, site.root)
    with model.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    try:
        embedding = Embedding(model, tokenizer)
    except Exception as error:
        # onnxruntime's errors have no base class of their own.
        raise QuaylineError(f"coding.embedding: {name!r} cannot be loaded: {error}") from None
    return partial(_embed, embedding, site.work / "coding" / f"{kind}-{digest}.parquet")


def model_files(name: str, home: Path) -> tuple[Path, Path]:
    """Find a model and its tokenizer in a folder, or else fetch them from Hugging Face once."""
    if not all(map(find_spec, ["onnxruntime", "tokenizers", "huggingface_hub"])):
        raise QuaylineError("coding.embedding needs an extra: pip install '.[embedding]'")
    folder = home / Path(name).expanduser()
    if not folder.is_dir() and not name.startswith(("/", ".", "~")):
        folder = _download(name)
    models = [folder / model for model in MODELS if (folder / model).is_file()]
    if not models or not (folder / TOKENIZER).is_file():
        raise QuaylineError(
            f"coding.embedding: {folder} must hold {TOKENIZER}, and {' or '.join(MODELS)}."
        )
    return models[0], folder / TOKENIZER


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        for file in (TOKENIZER, MODELS[1]):
            # Asking the hub whether a cached file is current would call out every night.
            cached = try_to_load_from_cache(name, file)
            path = cached if isinstance(cached, str) else hf_hub_download(name, file)
    except Exception as error:
        raise QuaylineError(
            f"coding.embedding: {name!r} is no folder, and Hugging Face did not give its {file}: "
            f"{str(error).splitlines()[0]}"
        ) from None
    return Path(path).parents[1]


def _embed(embed: Embed, cache: Path, texts: Sequence[str]) -> np.ndarray:
    known, blocks = pd.Index([], dtype="str"), []
    if cache.exists():
        table = pq.ParquetFile(cache).read()
        known = pd.Index(table["text"].to_pandas())
        blocks = [table["vector"].combine_chunks().to_numpy_ndarray()]
    wanted = pd.Index(texts, dtype="str")
    if len(new := wanted.difference(known)):
        known = known.append(new)
        blocks.append(embed(new.tolist()))
    vectors = np.concatenate(blocks)
    if len(new):
        used = known.isin(wanted)
        column = pa.FixedShapeTensorArray.from_numpy_ndarray(vectors[used])
        with replacing(cache) as draft:
            table = pa.table({"text": known[used], "vector": column})
            pq.write_table(table, draft, use_dictionary=False)
    return vectors[known.get_indexer(wanted)]
