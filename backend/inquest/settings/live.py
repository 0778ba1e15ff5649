"""Live sources."""

import base64
from typing import Annotated

from pydantic import Field

from inquest.settings.section import ConfiguredPath, Section, WebAddress, secret_from


class Endpoint(Section):
    url: WebAddress
    token_env: str | None = None
    """The environment variable that holds the token or API key."""
    username: str | None = None
    """With it, the token is sent as the password of basic authentication."""
    headers: dict[str, str] = {}
    ca_file: ConfiguredPath | None = None
    timeout: float = Field(default=30, gt=0)

    def credentials(self) -> dict[str, str]:
        """The headers that carry the secrets."""
        if self.token_env is None:
            return {}
        token = secret_from(self.token_env).strip()
        if self.username is None:
            return self._token_headers(token)
        return {"Authorization": "Basic " + base64.b64encode(f"{self.username}:{token}".encode()).decode()}

    def _token_headers(self, token: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {token}"}


class PrometheusSettings(Endpoint):
    queries: dict[str, str] = {}
    """PromQL by the name of what it measures. Without any, request, error and resource metrics are discovered."""
    selector: str = ""
    """Label matchers that narrow the discovered metrics, such as `namespace="shop"`."""


class KubernetesSettings(Endpoint):
    namespaces: list[Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$")]] = Field(default=["default"], min_length=1)
    token_file: ConfiguredPath | None = None
    """A service account's mounted token, which is read anew for each run because it rotates."""


class LokiSettings(Endpoint):
    query: str = '{service_name=~".+"}'


class ElasticsearchSettings(Endpoint):
    index: str = "logs-*"
    query: str = "*"
    time_field: str = "@timestamp"

    def _token_headers(self, token: str) -> dict[str, str]:
        return {"Authorization": f"ApiKey {token}"}


class JaegerSettings(Endpoint):
    services: list[str] = []
    """Without any, all that Jaeger knows."""


class SentrySettings(Endpoint):
    url: WebAddress = "https://us.sentry.io"
    token_env: str = "SENTRY_AUTH_TOKEN"
    organization: str
    projects: list[int] = []
    query: str = ""
    """An issue search."""


class SigNozSettings(Endpoint):
    token_env: str = "SIGNOZ_API_KEY"
    query: str = ""

    def _token_headers(self, token: str) -> dict[str, str]:
        return {"SIGNOZ-API-KEY": token}


class DatadogSettings(Endpoint):
    url: WebAddress = "https://api.datadoghq.com"
    token_env: str = "DD_API_KEY"
    application_key_env: str = "DD_APP_KEY"
    query: str = "*"

    def _token_headers(self, token: str) -> dict[str, str]:
        return {"DD-API-KEY": token, "DD-APPLICATION-KEY": secret_from(self.application_key_env).strip()}


class DynatraceSettings(Endpoint):
    token_env: str = "DT_PLATFORM_TOKEN"
    query: str = "fetch logs"
    topology: bool = True
    security_events: bool = False
    """Also read security and audit events, as log records."""
    scan_limit_gigabytes: int = Field(default=10, ge=1)
    """Of one query. Dynatrace bills by the bytes scanned."""


class HolmesSettings(Endpoint):
    model: str | None = None
    timeout: float = Field(default=300, gt=0)


class LiveSources(Section):
    """The [projects.NAME.sources] table."""

    baseline_minutes: int = Field(default=60, ge=1)
    """How much is read from before the trouble began."""
    window_minutes: int = Field(default=120, ge=1)
    """How much is read of the trouble itself, when its start or its end is not known."""
    max_records: int = Field(default=30_000, ge=100)
    """Of each log source, in one run."""
    max_traces: int = Field(default=1_200, ge=10)

    prometheus: PrometheusSettings | None = None
    kubernetes: KubernetesSettings | None = None
    loki: LokiSettings | None = None
    elasticsearch: ElasticsearchSettings | None = None
    opensearch: ElasticsearchSettings | None = None
    jaeger: JaegerSettings | None = None
    sentry: SentrySettings | None = None
    signoz: SigNozSettings | None = None
    datadog: DatadogSettings | None = None
    dynatrace: DynatraceSettings | None = None
    holmes: HolmesSettings | None = None
