"""What the Dagster UI and daemon load: the definitions of the site that QUAYLINE_SITE names."""

import os

from dagster_project.definitions import build_definitions
from quayline.errors import QuaylineError
from quayline.site import Site

if "QUAYLINE_SITE" not in os.environ:
    raise QuaylineError("Set QUAYLINE_SITE to a site's folder, or use `quayline ui SITE`.")

defs = build_definitions(Site.open(os.environ["QUAYLINE_SITE"]))
