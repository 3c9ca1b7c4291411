"""The entry points: definitions, jobs, schedules, sensors and the command line."""

# First of all, because it switches off the telemetry of libraries that are imported later.
import quayline  # noqa: F401
