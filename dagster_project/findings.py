"""What went wrong in a run, in plain words, from its events."""

from dataclasses import dataclass, field

import dagster as dg

from assets.metadata import FINDINGS
from assets.monitoring import FRESHNESS_CHECK
from quayline.output import printable


@dataclass
class Findings:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    silences: list[str] = field(default_factory=list)

    @property
    def alarms(self) -> list[str]:
        """What someone must be told. A feed that stops fails nothing, so nobody would notice."""
        return self.errors + self.silences

    def note(self, entry: dg.EventLogEntry) -> None:
        event = entry.dagster_event
        if event is None:
            return
        if event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            check = event.asset_check_evaluation_data
            if not check.passed and FINDINGS in check.metadata:
                is_error = check.severity == dg.AssetCheckSeverity.ERROR
                findings = list(map(printable, str(check.metadata[FINDINGS].value).splitlines()))
                (self.errors if is_error else self.warnings).extend(findings)
                if check.check_name == FRESHNESS_CHECK:
                    self.silences += findings
        elif event.is_step_failure or event.is_resource_init_failure:
            error = getattr(event.event_specific_data, "error", None)
            cause = (error.cause or error).message.strip() if error else event.message
            plain = str(cause).removeprefix("quayline.errors.QuaylineError: ")
            self.errors.append(f"{entry.step_key or 'site'}: {plain}")
