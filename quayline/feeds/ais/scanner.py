"""The one loop over an NMEA log's bytes: it finds each AIS sentence, checks it and finds its time.

It is plain Python within what numba compiles, so bytes are compared as numbers. The data ends with
a line end, at which every inner loop stops.
"""

import numpy as np

LF, CR, TAB, SPACE, QUOTE, BANG, DOLLAR, STAR, COMMA, DOT, COLON = b'\n\r\t "!$*,.:'
SEMICOLON, BAR, BACKSLASH, BRACKET, CLOSING_BRACKET, ZERO, NINE = b";|\\[]09"
D, G, H, M, O, P, V, SMALL_C, SMALL_G, SMALL_R = b"DGHMOPVcgr"  # noqa: E741

# What is noted of each sound sentence. GROUP is alike for the fragments of one message.
LINE, FRAGMENTS, FRAGMENT, GROUP, EPOCH, PAYLOAD_END, STAMP_END = range(7)
NOTED = 7
NO_EPOCH = -1
SHORTEST_SENTENCE = len("!AIVDM,1,1,,,,*00")
SHORTEST_TIME, FEWEST_DIGITS_WITHOUT_COLON = len("09:20:00"), len("202603140920")


def scan(
    data: bytes, noted: np.ndarray, payloads: np.ndarray, stamps: np.ndarray, faulty: np.ndarray
) -> tuple[int, int, int]:
    """Fill the arrays, and return the counts of sound sentences, faulty ones and lines.

    Args:
        noted: Gets a column for each sound sentence. EPOCH is in microseconds.
        payloads: Gets their payloads, end to end.
        stamps: Gets their times, where these are written as dates.
        faulty: Gets the line of each sentence that is misshapen or fails its checksum.
    """
    at = line = sound = faults = payload_end = stamp_end = 0
    announced = NO_EPOCH
    while at < len(data):
        start = at
        while not (_ends_line(data[at]) or _opens_sentence(data, at)):
            at += 1
        mark = end = at
        if not _ends_line(data[mark]):
            end, filled, group = _read_sentence(data, mark, payloads, payload_end)
            at = max(end, mark)
        while not _ends_line(data[at]):
            at += 1

        if at == mark:
            announced = _gatehouse_time(data, start, at, announced)
        elif end < 0:
            faulty[faults] = line
            faults, announced = faults + 1, NO_EPOCH
        else:
            epoch, tag_group, tags_start = _read_tags(data, start, mark)
            if epoch == NO_EPOCH:
                epoch = _find_epoch(data, start, tags_start)
            if epoch == NO_EPOCH:
                epoch = _find_epoch(data, end, at)
            if epoch == NO_EPOCH:
                epoch = announced
            if epoch == NO_EPOCH:
                length = _copy_date(data, start, tags_start, stamps, stamp_end)
                stamp_end += length or _copy_date(data, end, at, stamps, stamp_end)
            fragments = data[mark + 7] - ZERO
            if fragments > 1:
                group = _mix(_mix(group, tag_group), _station(data, end, at))
            noted[LINE, sound], noted[EPOCH, sound], noted[GROUP, sound] = line, epoch, group
            noted[FRAGMENTS, sound], noted[FRAGMENT, sound] = fragments, data[mark + 9] - ZERO
            noted[PAYLOAD_END, sound], noted[STAMP_END, sound] = filled, stamp_end
            sound, payload_end, announced = sound + 1, filled, NO_EPOCH
        at += 2 if data[at] == CR and at + 1 < len(data) and data[at + 1] == LF else 1
        line += 1
    return sound, faults, line


def _ends_line(byte: int) -> bool:
    return byte in (LF, CR)


def _is_digit(byte: int) -> bool:
    return ZERO <= byte <= NINE


def _is_payload(byte: int) -> bool:
    """Say whether it is one of the 64 characters that stand for six bits: 0 to W, and ` to w."""
    return (byte >= ZERO) & (byte <= 119) & ((byte <= 87) | (byte >= 96))


def _parts_fields(byte: int) -> bool:
    return byte in (COMMA, SEMICOLON, TAB, BAR, QUOTE, BRACKET, CLOSING_BRACKET, BACKSLASH)


def _mix(digest: int, value: int) -> int:
    return (digest * 131 + value) & 0xFFFF_FFFF_FFFF


def _opens_sentence(data: bytes, at: int) -> bool:
    """Say whether ``!..VDM`` or ``!..VDO`` stands here, from any talker."""
    return (
        data[at] in (BANG, DOLLAR)
        and at + 6 < len(data)
        and data[at + 3] == V
        and data[at + 4] == D
        and data[at + 5] in (M, O)
        and min(data[at + 1], data[at + 2]) > COMMA
    )


def _hex_digit(byte: int) -> int:
    if _is_digit(byte):
        return byte - ZERO
    return (byte | 32) - 87 if 97 <= byte | 32 <= 102 else -256


def _has_checksum(data: bytes, star: int, checksum: int) -> bool:
    return (
        star + 3 < len(data)
        and data[star] == STAR
        and _hex_digit(data[star + 1]) * 16 + _hex_digit(data[star + 2]) == checksum
    )


def _read_sentence(
    data: bytes, mark: int, payloads: np.ndarray, filled: int
) -> tuple[int, int, int]:
    """Copy the payload. Return where the sentence ends (-1 if faulty), the copy, and its group."""
    at, commas, checksum, group = mark + 1, 0, 0, 0
    while commas < 5 and not _ends_line(data[at]):
        checksum ^= data[at]
        commas += data[at] == COMMA
        if commas != 2:
            group = _mix(group, data[at])
        at += 1
    if commas < 5 or data[mark + 6] != COMMA or data[mark + 8] != COMMA or data[mark + 10] != COMMA:
        return -1, filled, group
    fragments, fragment = data[mark + 7], data[mark + 9]
    if fragment <= ZERO or fragment > fragments or fragments > NINE:
        return -1, filled, group
    while _is_payload(data[at]):
        checksum ^= data[at]
        payloads[filled] = data[at]
        at, filled = at + 1, filled + 1
    if data[at] != COMMA:
        return -1, filled, group
    while data[at] == COMMA or _is_digit(data[at]):
        checksum ^= data[at]
        at += 1
    return at + 3 if _has_checksum(data, at, checksum) else -1, filled, group


def _read_number(data: bytes, at: int) -> tuple[int, int]:
    """Return the whole number that begins here, of up to 18 digits, and where it ends."""
    value, stop = 0, at + 18
    while at < stop and _is_digit(data[at]):
        value, at = value * 10 + (data[at] - ZERO), at + 1
    return value, at


def _read_epoch(data: bytes, start: int) -> tuple[int, int]:
    """Read seconds, milliseconds or microseconds since 1970, which their lengths tell apart."""
    value, at = _read_number(data, start)
    digits = at - start
    if digits not in (10, 13, 16):
        return NO_EPOCH, at
    unit = 1_000_000 if digits == 10 else 1_000 if digits == 13 else 1
    value *= unit
    if data[at] == DOT:
        at += 1
        while _is_digit(data[at]):
            unit //= 10
            value, at = value + unit * (data[at] - ZERO), at + 1
    return value, at


def _read_tags(data: bytes, start: int, mark: int) -> tuple[int, int, int]:
    r"""Return the time and group in blocks such as \g:1-2-73,c:1565218798*53\, and their start.

    A block's own checksum is not checked: real feeds add tags without renewing it.
    """
    while start < mark and data[start] != BACKSLASH:
        start += 1
    epoch, group, at = NO_EPOCH, 0, start + 2
    while at < mark:
        if data[at] != COLON or data[at - 2] not in (BACKSLASH, COMMA):
            at += 1
        elif data[at - 1] == SMALL_C and epoch == NO_EPOCH:
            epoch, at = _read_epoch(data, at + 1)
        elif data[at - 1] == SMALL_G:
            for _ in range(3):
                group, at = _read_number(data, min(at + 1, mark))
        else:
            at += 1
    return epoch, group, start


def _opens_field(data: bytes, start: int, at: int) -> bool:
    # The bytes of a byte-order mark lie above 127.
    return at == start or _parts_fields(data[at - 1]) or data[at - 1] <= SPACE or data[at - 1] > 127


def _find_epoch(data: bytes, start: int, end: int) -> int:
    """Return the first field that is an epoch. One that begins with 20 is a date, as 2026031418."""
    for at in range(start, end - 9):
        if data[at] == ZERO + 1 and (_opens_field(data, start, at) or data[at - 1] == COLON):
            epoch, _ = _read_epoch(data, at)
            if epoch != NO_EPOCH:
                return epoch
    return NO_EPOCH


def _copy_date(data: bytes, start: int, end: int, stamps: np.ndarray, filled: int) -> int:
    """Copy the first field that begins with a digit and could be a time. Return its length.

    A station's number or address is passed over, and so is a date with no time of day.
    """
    at = start
    while at < end:
        length = digits = colons = 0
        if _is_digit(data[at]) and _opens_field(data, start, at):
            while at < end and data[at] < 128:
                parts = _parts_fields(data[at])
                # The day and the time of day may be two fields.
                if parts and not (at + 3 < end and data[at + 3] == COLON and length <= 11):
                    break
                stamps[filled + length] = SPACE if parts else data[at]
                digits += _is_digit(data[at])
                colons += data[at] == COLON and _is_digit(data[at + 1])
                at, length = at + 1, length + 1
        while length and stamps[filled + length - 1] in (SPACE, COLON, ord("-"), ord(">")):
            length -= 1
        if length >= SHORTEST_TIME and (colons or digits >= FEWEST_DIGITS_WITHOUT_COLON):
            return length
        at += 1
    return 0


def _station(data: bytes, start: int, end: int) -> int:
    """Return a digest of the receiver that the US Coast Guard names after the checksum."""
    digest, is_station = 0, False
    for at in range(start, end):
        if data[at] == COMMA:
            is_station = data[at + 1] == SMALL_R
        elif is_station:
            digest = _mix(digest, data[at])
    return digest


def _gatehouse_time(data: bytes, start: int, end: int, otherwise: int) -> int:
    """Return the time, in UTC, that a line $PGHP,1,2010,6,11,11,46,11,390,... gives the next."""
    while start < end and data[start] != DOLLAR:
        start += 1
    if end - start < 20 or not (
        data[start + 1] == P
        and data[start + 2] == G
        and data[start + 3] == H
        and data[start + 4] == P
        and data[start + 6] == ZERO + 1
    ):
        return otherwise
    star, checksum = start + 1, 0
    while star < end and data[star] != STAR:
        star, checksum = star + 1, checksum ^ data[star]
    if not _has_checksum(data, star, checksum):
        return NO_EPOCH
    year, at = _read_number(data, start + 8)
    month, at = _read_number(data, min(at + 1, end))
    day, at = _read_number(data, min(at + 1, end))
    if not (1970 < year < 2100 and 1 <= month <= 12 and 1 <= day <= 31):
        return NO_EPOCH
    # Counted from March, a year has its leap day last, and its months follow a simple rule.
    year, month = year - (month < 3), (month + 9) % 12
    time = 365 * year + year // 4 + (153 * month + 2) // 5 + day - 719_484
    for units in (24, 60, 60, 1000):
        part, at = _read_number(data, min(at + 1, end))
        if part > units:
            return NO_EPOCH
        time = time * units + part
    return time * 1000
