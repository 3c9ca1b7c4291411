"""The settings under [coding]."""

from typing import Literal

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [coding]
# industry_scheme = "isic"           # or "ksic" or "naics"; default: by the site's country
# embedding = "Xenova/all-MiniLM-L6-v2"   # a folder or a Hugging Face model; default: none
# coder = "local"                    # "gemini" sends new texts to Google; needs GEMINI_API_KEY
#
# [coding.gemini]
# model = "gemini-3.5-flash-lite"
# most_usd_per_run = 2.0             # counted at the two prices below, which must be your model's
# usd_per_million_input_tokens = 0.30
# usd_per_million_output_tokens = 2.50
# search_owners = false              # let it look owners up with Google Search
# consistency_texts = 0              # texts of each kind to ask again, to see if answers agree
"""

IndustryScheme = Literal["ksic", "isic", "naics"]
_SCHEME_OF_COUNTRY: dict[str | None, IndustryScheme] = {
    "KR": "ksic",
    "US": "naics",
    "CA": "naics",
    "MX": "naics",
}


class GeminiSettings(Section, frozen=True):
    model: str = Field("gemini-3.5-flash-lite", pattern=r"^[\w./-]+$")
    base_url: str | None = None
    texts_per_request: int = Field(40, ge=1, le=200)
    concurrent_requests: int = Field(4, ge=1, le=32)
    attempts: int = Field(5, ge=1, le=10)
    first_retry_seconds: float = Field(2, gt=0, le=60)
    timeout_seconds: float = Field(120, gt=0, le=3600)
    most_usd_per_run: float = Field(2, ge=0)
    usd_per_million_input_tokens: float = Field(0.30, ge=0)
    usd_per_million_output_tokens: float = Field(2.50, ge=0)
    usd_per_thousand_searches: float = Field(14, ge=0)
    search_owners: bool = False
    consistency_texts: int = Field(0, ge=0, le=10_000)
    consistency_calls: int = Field(5, ge=2, le=100)


class CodingSettings(Section, frozen=True):
    industry_scheme: IndustryScheme | None = None
    coder: Literal["local", "gemini"] = "local"
    embedding: str | None = None
    gemini: GeminiSettings = GeminiSettings()

    def scheme(self, kind: str, country: str | None) -> IndustryScheme | Literal["hs"]:
        if kind == "cargo":
            return "hs"
        return self.industry_scheme or _SCHEME_OF_COUNTRY.get(country, "isic")
