"""Two quay cranes' drive logs: what power a driver gave at each speed and rope angle."""

import numpy as np
import pandas as pd

from quayline.demo.timeline import Timeline
from quayline.files import replacing
from quayline.site import Site

SAMPLES = 120
# Kilowatts for each metre a second, and those that the driver spends on catching a swing.
HABITS = {"QC1": (32, 45), "QC2": (40, 25)}


def write(site: Site, timeline: Timeline) -> None:
    random = np.random.default_rng([timeline.seed, *b"crane"])
    for crane, (cruising, catching) in HABITS.items():
        speed, angle = random.uniform(0, 4, SAMPLES), random.normal(0, 2.2, SAMPLES).clip(-6, 6)
        # A driver chases a load that leads, and has less to spare for it at speed.
        power = 60 + cruising * speed + catching * np.tanh(angle / 2.5) * (1 - speed / 8)
        log = pd.DataFrame(
            {"speed": speed, "angle": angle, "power": random.normal(power, 6), "crane": crane}
        )
        with replacing(site.inbox / "crane_samples" / f"{crane}.csv") as draft:
            log.round(2).to_csv(draft, index=False)
