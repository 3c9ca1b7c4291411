"""Small EDI messages for tests."""

import pyarrow as pa

from quayline.feeds.declared.edi import EDI
from quayline.feeds.reading import FileReading
from quayline.settings import Settings

BOX = "TSTU1000019"
ISA = "ISA*00*          *00*          *ZZ*LINE           *ZZ*PORT           *260310*1200*U*00401*1*0*P*>~"  # noqa: E501


def message(kind, *segments):
    body = "".join(f"{segment}'" for segment in segments)
    count = body.replace("??", "").replace("?'", "").count("'") + 2
    return f"UNH+1+{kind}:D:00B:UN'{body}UNT+{count}+1'"


def interchange(*messages, sender="TOS", sent="260310:1200", character_set="UNOA"):
    head = f"UNB+{character_set}:2+{sender}+PORT+{sent}+1'"
    return f"{head}{''.join(messages)}UNZ+{len(messages)}+1'"


def equipment(box=BOX, status="3+5"):
    return f"EQD+CN+{box}+45G1:102:5++{status}"


def gate_out(box=BOX, time="202603060912", *more, head="36++9"):
    return message("CODECO", f"BGM+{head}", equipment(box), f"DTM+7:{time}:203", *more)


def x12(kind, *segments):
    body = "".join(f"{segment}~" for segment in segments)
    group = "GS*QO*LINE*PORT*20260310*1200*1*X*004010~"
    return f"{ISA}{group}ST*{kind}*1~{body}SE*{len(segments) + 2}*1~GE*1*1~IEA*1*1~"


def read(folder, content, name="a.edi", **settings):
    """Return a file's rows, and its reading with the rejects and notes."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    own = Settings.model_validate(settings)
    reading = FileReading(path, EDI, own.layout("edi", name), own)
    return pa.concat_tables(reading.batches()).to_pylist(), reading


def columns(rows, *names):
    return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows]
