"""The settings under [cluster], which spread a site's runs over several machines."""

from typing import Self

from pydantic import Field, SecretStr, model_validator

from quayline.settings.section import Section


class ClusterSettings(Section, frozen=True):
    postgres_url: SecretStr
    redis_url: SecretStr
    mlflow_host: str = Field("127.0.0.1", pattern=r"^[\w.-]+$")
    gpu_queue: bool = False
    longest_step_minutes: float = Field(120, gt=0)

    @model_validator(mode="after")
    def _name_the_right_servers(self) -> Self:
        if not self.postgres_url.get_secret_value().startswith("postgresql://"):
            raise ValueError("postgres_url must start with postgresql://.")
        if not self.redis_url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("redis_url must start with redis:// or rediss://.")
        return self
