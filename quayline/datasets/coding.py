"""The datasets of cargo and owner codes."""

from quayline.datasets.types import NUMBER, TEXT, TIME, WHOLE, schema
from quayline.lake import Dataset

# Paid answers as they were given. A text's first is served; later ones only measure consistency.
CODE_BANK = Dataset(
    "code_bank",
    schema(
        **dict.fromkeys(["scheme", "key", "code", "size", "validity", "reason", "model"], TEXT),
        answered_at=TIME,
    ),
)

# A part for each kind, and a row for each text as written.
TEXT_CODES = Dataset(
    "text_codes",
    schema(
        **dict.fromkeys(["kind", "scheme", "text", "key", "gist", "written", "flaw"], TEXT),
        **dict.fromkeys(["code", "size", "validity", "reason", "source"], TEXT),
        **{f"level_{n}{suffix}": TEXT for n in (1, 2, 3) for suffix in ("", "_title")},
        confidence=NUMBER,
        boxes=WHOLE,
    ),
    is_kept=False,
)

CODING_RUNS = Dataset(
    "coding_runs",
    schema(
        ran_at=TIME,
        kind=TEXT,
        coder=TEXT,
        **dict.fromkeys(["texts", "new_texts", "new_boxes", "coded_locally"], WHOLE),
        **dict.fromkeys(["coded_by_gemini", "unanswered", "requests", "searches"], WHOLE),
        **dict.fromkeys(["input_tokens", "output_tokens"], WHOLE),
        **dict.fromkeys(["cost_usd", "bank_hit_rate"], NUMBER),
        **{f"consistency_level_{n}": NUMBER for n in (1, 2, 3)},
    ),
)

DATASETS = (CODE_BANK, TEXT_CODES, CODING_RUNS)
