"""The settings under [rail]."""

from quayline.settings.section import Section

TEMPLATE = ""


class RailSettings(Section, frozen=True):
    pass
