"""Which of a cluster's workers may take a step. On one machine these tags mean nothing."""

ANY, MAIN, GPU = "dagster", "main", "gpu"


def on_queue(queue: str) -> dict[str, str]:
    return {"dagster-celery/queue": queue}
