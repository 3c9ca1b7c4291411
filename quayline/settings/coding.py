"""The settings under [coding]."""

from quayline.settings.section import Section

TEMPLATE = ""


class CodingSettings(Section, frozen=True):
    pass
