"""Which code means which event, for each type of message. A site overrides these by sender."""

from collections.abc import Mapping
from dataclasses import dataclass

EVENTS = ("IN", "CR", "CP", "OUT", "LOAD", "GATE_IN", "DUE")
NO_EVENT = "none"
# As a sender or a code, this stands for all of them.
ANY = "*"
# These describe cargo that is on its way, and give no event.
MANIFESTS = ("CUSCAR", "IFTMIN", "IFTMCS")

# X12's own `CR` is the carrier's release, not that of customs.
_X12_STATUSES = {
    "UV": "IN",
    "CT": "CR",
    "CU": "CR",
    "AA": "CP",
    "OA": "OUT",
    "AE": "LOAD",
    "I": "GATE_IN",
    "NF": "DUE",
}

DEFAULT_CODES: dict[str, dict[str, str]] = {
    "COARRI": {"44": "IN", "98": "IN", "119": "IN", "46": "LOAD", "122": "LOAD", "270": "LOAD"},
    "CODECO": {"34": "GATE_IN", "109": "GATE_IN", "36": "OUT"},
    # The same document announces deliveries and pick-ups, so the box decides.
    "COPINO": {"FULL IMPORT": "CP"},
    "CUSRES": {"4": "CR"},
    "COREOR": {ANY: "DUE"},
    # Some carriers put X12's letters in an IFTSTA.
    "IFTSTA": {"29": "IN", "12": "CR", "48": "LOAD"} | _X12_STATUSES,
    "315": _X12_STATUSES,
    "322": _X12_STATUSES,
    "350": {"1B": "CR", "1C": "CR"},
    "DCSA": {
        "DISC": "IN",
        "DISC:RAIL": NO_EVENT,
        "DISC:TRUCK": NO_EVENT,
        "CUSR": "CR",
        "GTOT": "OUT",
        "LOAD": "LOAD",
        "GTIN": "GATE_IN",
    },
}


@dataclass(frozen=True)
class Codes:
    """``overrides`` go by sender, then type of message, then code, all in capitals."""

    overrides: Mapping[str, Mapping[str, Mapping[str, str]]]

    def event(self, message_type: str, sender: str, code: str) -> str | None:
        """Look up a code whole, as in "DISC:RAIL", and then each of its parts."""
        own = [self.overrides.get(name, {}).get(message_type, {}) for name in (sender.upper(), ANY)]
        code = code.upper()
        parts = code.split(":")
        for table in (*own, DEFAULT_CODES[message_type]):
            for key in (code, *parts, parts[0].lstrip("0"), ANY):
                if key in table:
                    return None if table[key] == NO_EVENT else table[key]
        return None
