"""The settings under [edi]."""

from quayline.settings.section import Section

TEMPLATE = ""


class EdiSettings(Section, frozen=True):
    pass
