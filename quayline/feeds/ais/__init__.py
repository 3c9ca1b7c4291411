"""Reading AIS: NMEA logs, and the tables that coastal authorities publish."""
