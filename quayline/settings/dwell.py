"""The settings under [dwell]."""

from quayline.settings.section import Section

TEMPLATE = ""


class DwellSettings(Section, frozen=True):
    pass
