"""What the models and their targets are called on the page, in the order shown."""

MODELS = {
    "handling": "Ships' time at berth",
    "dwell": "Import dwell",
    "rail": "Train delays",
    "navigation": "Navigation",
    "crane": "Crane control",
}
# A target's name for the reader, and its unit.
TARGETS = {
    "berth_hours": ("Hours at berth", "h"),
    "handling_hours": ("Hours of work", "h"),
    "crane_hours": ("Crane hours", "h"),
    "hours_left_in": ("From discharge", "h"),
    "hours_left_cr": ("From customs release", "h"),
    "hours_left_cp": ("From pick-up advice", "h"),
    "minutes_late": ("Minutes late", "min"),
    "delay_minutes": ("An incident's delay", "min"),
    "status": ("Navigation status", ""),
    "ship_type": ("Ship type", ""),
    "pattern": ("Patterns", ""),
    "next_speed_knots": ("Next minute's speed", "kn"),
    "next_turn_deg": ("Next minute's turn", "deg"),
}
# Methods that a planner could work out with no model.
BASELINES = {
    *("median", "mean", "line", "planner", "persistence", "persistence_drift"),
    *("code_median", "code_train_median", "speed_rule", "swing_rule", "commonest"),
}
