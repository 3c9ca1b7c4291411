"""The settings under [crane]."""

from quayline.settings.section import Section

TEMPLATE = ""


class CraneSettings(Section, frozen=True):
    pass
