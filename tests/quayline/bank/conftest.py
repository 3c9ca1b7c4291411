import pandas as pd
import pytest

from models.coding import local


@pytest.fixture
def guessed(monkeypatch):
    """Puts a quick coder in the local one's place, and gathers the texts that reach it."""
    asked = []

    def guess(gists, scheme, labels, embed):
        asked.extend(gists)
        answer = {"code": "950300" if scheme.kind == "cargo" else None, "validity": "insufficient"}
        return pd.DataFrame([answer | {"reason": "", "confidence": 0.1}] * len(gists))

    monkeypatch.setattr(local, "guess", guess)
    return asked
