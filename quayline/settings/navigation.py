"""The settings under [navigation]."""

from quayline.settings.section import Section

TEMPLATE = ""


class NavigationSettings(Section, frozen=True):
    pass
