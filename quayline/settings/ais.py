"""The settings under [ais]."""

from quayline.settings.section import Section

TEMPLATE = ""


class AisSettings(Section, frozen=True):
    pass
