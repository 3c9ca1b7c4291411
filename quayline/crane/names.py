"""What a crane's name becomes where not every character may stand: a file, or a metric's key."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection

from models.crane.fleet import UNNAMED

_MOST_CHARACTERS = 40


def targets(cranes: Collection[str]) -> dict[str, str]:
    """Return each crane's target in the scores, which is also the stem of its look-up table."""
    # Some file systems take QC1 and qc1 for one name.
    alike = Counter(crane.casefold() for crane in cranes)
    found = {}
    for crane in cranes:
        plain = re.sub(r"[^\w-]", "_", crane)[:_MOST_CHARACTERS]
        if plain != crane or alike[crane.casefold()] > 1:
            plain += "." + hashlib.sha256(crane.encode()).hexdigest()[:8]
        found[crane] = "power" if crane == UNNAMED else f"power_{plain}"
    return found
