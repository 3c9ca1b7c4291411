"""The settings under [edi]."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from quayline.feeds.edi.codes import DEFAULT_CODES, EVENTS, NO_EVENT
from quayline.settings.section import Section, check_names

TEMPLATE = """\
# [edi]
# lost_after_days = 90               # a box in the yard this long, with no gate-out, is lost
# places = ["2709", "LONG BEACH"]    # what carriers call this port, beside [site] unlocode
#
# [edi.codes.JICT]                   # one sender's own codes, or "*" for every sender's
# COARRI = { 44 = "LOAD" }           # IN, CR, CP, OUT, LOAD, GATE_IN, DUE or "none"
"""

CodeTables = dict[str, dict[str, dict[str, str]]]


def _in_capitals(senders: CodeTables) -> CodeTables:
    for tables in senders.values():
        check_names("message type", tables, DEFAULT_CODES)
        for table in tables.values():
            check_names("event", table.values(), (*EVENTS, NO_EVENT))
    return {
        sender.upper(): {
            message_type: {code.upper(): event for code, event in table.items()}
            for message_type, table in tables.items()
        }
        for sender, tables in senders.items()
    }


def _as_one_text(places: Any) -> Any:
    """Only plain values reach SQL, which splits this one at its bars."""
    return "|".join(map(str, places)) if isinstance(places, list) else places


class EdiSettings(Section, frozen=True):
    lost_after_days: float = Field(90, gt=0, le=3650)
    places: Annotated[str, BeforeValidator(_as_one_text)] = ""
    codes: Annotated[CodeTables, AfterValidator(_in_capitals)] = {}
