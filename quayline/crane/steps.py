"""Notes by which a step knows that it has nothing to do, without loading MLflow."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quayline.crane.samples import Samples
from quayline.files import replacing
from quayline.moment import current_moment
from quayline.tracking import Tracking


@dataclass(frozen=True)
class Step:
    """In each method, ``given`` is what the step depends on beside samples and registry."""

    name: str
    samples: Samples

    def findings_if_done(self, given: object = None) -> list[str] | None:
        """Return what the step last found, or None if anything has changed since."""
        state, findings = json.loads(self._note.read_text()) if self._note.exists() else ("", [])
        return findings if state == self._state(given) else None

    def done(self, given: object = None, findings: Sequence[str] = ()) -> None:
        with replacing(self._note) as draft:
            draft.write_text(json.dumps([self._state(given), findings]))

    @property
    def _note(self) -> Path:
        return self.samples.site.work / "lake" / f"crane_{self.name}.json"

    def _state(self, given: object) -> str:
        site = self.samples.site
        moment, registry = current_moment(site), Tracking(site).database
        replayed = moment.is_replay and moment.as_of.isoformat()
        # A person who moves the champion changes the registry's file.
        changed = registry.exists() and registry.stat().st_mtime_ns
        return json.dumps([self.samples.digests, replayed, changed, given])
