"""The settings under [yard]."""

from quayline.settings.section import Section

TEMPLATE = ""


class YardSettings(Section, frozen=True):
    pass
