"""The report's sections. Each module has ``section(marts) -> Section``."""
