"""From ships' position reports to clean tracks at one-minute steps."""
