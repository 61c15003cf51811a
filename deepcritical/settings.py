"""Configuration: arguments, then `DEEPCRITICAL_*` variables and `.env`, then `deepcritical.toml`."""

import codecs
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import AliasChoices, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    DotEnvSettingsSource,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from deepcritical.errors import InputError
from deepcritical.models import Design, Record, explain

SourceName = Literal["pubmed", "biorxiv", "arxiv", "europepmc", "clinicaltrials", "openalex"]
ModelRole = Literal["manager", "hypothesis", "search", "reader", "code", "writer"]
Format = Literal["ipynb", "json", "html", "md", "pdf"]

DOTENV, TOML = Path(".env"), Path("deepcritical.toml")
SAMPLE = "sample"
DEFAULT_SOURCES: tuple[SourceName, ...] = ("pubmed", "biorxiv", "arxiv")


def _words(value: object) -> object:
    """Read "a,b" as a list, and "none" as an empty one."""
    if isinstance(value, str):
        value = [word.strip() for word in value.strip("[]").replace('"', "").split(",") if word.strip()]
    return [] if value == ["none"] else value


def _source_names(value: object) -> object:
    words = _words(value.lower() if isinstance(value, str) else value)
    if not isinstance(words, list | tuple):
        return words
    # bioRxiv and medRxiv are searched together.
    return list(dict.fromkeys("biorxiv" if word == "medrxiv" else word for word in words))


def _paths(value: object) -> object:
    values = [value] if isinstance(value, str | Path) else value
    return [str(path) for path in values] if isinstance(values, list | tuple) else values


def _also(name: str, variable: str) -> Any:
    """A setting that is read from its service's usual variable too."""
    return Field(default=None, validation_alias=AliasChoices(f"DEEPCRITICAL_{name.upper()}", variable))


Words = BeforeValidator(_words)
Paths = Annotated[list[str], NoDecode, BeforeValidator(_paths)]


class Price(Record):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Settings(BaseSettings):
    """Every option of DeepCritical. docs/configuration.md explains each."""

    model_config = SettingsConfigDict(
        env_prefix="DEEPCRITICAL_",
        env_ignore_empty=True,
        populate_by_name=True,
        extra="ignore",
    )

    # The engine
    engine: Literal["auto", "claude", "local"] = "auto"
    model: str = "claude-sonnet-5-6"
    role_models: dict[ModelRole, str] = {"reader": "claude-haiku-5-5"}
    anthropic_api_key: SecretStr | None = _also("anthropic_api_key", "ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = _also("anthropic_base_url", "ANTHROPIC_BASE_URL")
    prices: dict[str, Price] = {}
    model_retries: int = Field(default=4, ge=0)
    local_profile: Literal["full", "light"] = "full"
    threads: int | None = Field(default=None, ge=1)

    # The run and its limits
    mode: Literal["auto", "iterative", "deep"] = "auto"
    max_hypotheses: int = Field(default=3, ge=1, le=10)
    max_rounds: int = Field(default=15, ge=1, le=20)
    max_stalls: int = Field(default=3, ge=1)
    max_papers: int = Field(default=20, ge=1, le=500)
    max_tokens: int = Field(default=1_000_000, ge=1)
    max_dollars: float | None = Field(default=None, gt=0)
    max_seconds: float = Field(default=1800, gt=0)
    concurrency: int = Field(default=64, ge=1)

    # What is searched
    sources: Annotated[list[SourceName] | None, NoDecode, BeforeValidator(_source_names)] = None
    library: Paths = []
    gaf: Paths = []
    year_from: int | None = None
    year_to: int | None = None
    designs: Annotated[list[Design], NoDecode, Words] = []
    humans_only: bool = False
    full_texts: int = Field(default=3, ge=0)
    chase_citations: int = Field(default=2, ge=0)
    check_retractions: bool = True

    # Outside services
    contact_email: str | None = None
    ncbi_api_key: SecretStr | None = _also("ncbi_api_key", "NCBI_API_KEY")
    openalex_api_key: SecretStr | None = _also("openalex_api_key", "OPENALEX_API_KEY")
    http_timeout: float = Field(default=20, gt=0)
    http_retries: int = Field(default=3, ge=0)
    cache_days: float = Field(default=7, ge=0)
    pubmed_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    arxiv_url: str = "https://export.arxiv.org/api"
    biorxiv_url: str = "https://api.biorxiv.org"
    europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    clinicaltrials_url: str = "https://clinicaltrials.gov/api/v2"
    openalex_url: str = "https://api.openalex.org"
    crossref_url: str = "https://api.crossref.org"
    uniprot_url: str = "https://rest.uniprot.org"
    quickgo_url: str = "https://www.ebi.ac.uk/QuickGO/services"
    gtex_url: str = "https://gtexportal.org/api/v2"

    # The kernel
    kernel_name: str | None = None
    kernel_packages: Annotated[list[str], NoDecode, Words] = []
    gateway_url: str | None = None
    gateway_token: SecretStr | None = None
    allow_unsandboxed: bool = False
    code_timeout: float = Field(default=60, gt=0)
    code_memory_mb: int = Field(default=1024, ge=256)

    # Servers
    chroma_url: str | None = None
    mcp_config: Path | None = None
    mcp_token: SecretStr | None = None

    # Output
    citation_style: str = "vancouver"
    formats: Annotated[list[Format], NoDecode, Words] = ["ipynb", "json", "html", "md"]
    runs_dir: Path = Path("runs")
    home: Path = Field(default_factory=lambda: platformdirs.user_cache_path("deepcritical"))

    def __init__(self, **values: Any) -> None:
        try:
            _refuse_unknown(set(values), "")
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(f"A setting is not valid. {'; '.join(explain(error))}.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"deepcritical.toml is not valid TOML: {error}.") from None
        except SettingsError as error:
            raise InputError(f"A setting is not valid: {error}. Write it as JSON.") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        dotenv = DotEnvSettingsSource(settings_cls, env_file=DOTENV, env_file_encoding=_encoding(DOTENV))
        values = tomllib.loads(TOML.read_text(_encoding(TOML))) if TOML.is_file() else {}
        _refuse_unknown(set(values), f" in {TOML}")
        return init_settings, env_settings, dotenv, InitSettingsSource(settings_cls, values)

    @model_validator(mode="after")
    def _years_are_in_order(self) -> Self:
        if self.year_from and self.year_to and self.year_from > self.year_to:
            raise ValueError("year_from is after year_to")
        return self

    @property
    def services(self) -> list[SourceName]:
        """The outside services to search. The sample library alone searches none."""
        if self.sources is not None:
            return self.sources
        return [] if self.library == [SAMPLE] else list(DEFAULT_SOURCES)

    @property
    def uses_claude(self) -> bool:
        return self.engine == "claude" or (self.engine == "auto" and self.anthropic_api_key is not None)

    @property
    def secrets(self) -> dict[str, SecretStr]:
        return {name: value for name, value in self if isinstance(value, SecretStr)}

    def model_for(self, role: ModelRole) -> str:
        return self.role_models.get(role, self.model).removeprefix("anthropic:")

    def replace(self, **changes: Any) -> "Settings":
        """A validated copy with some settings changed."""
        return Settings(**(dict(self) | changes))


def _encoding(file: Path) -> str:
    """Windows editors add a byte-order mark, and PowerShell writes UTF-16."""
    data = file.read_bytes() if file.is_file() else b""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if data.decode(errors="ignore").encode() == data else "latin-1"


def _refuse_unknown(names: set[str], where: str) -> None:
    import difflib

    for name in sorted(names - set(Settings.model_fields)):
        near = difflib.get_close_matches(name, Settings.model_fields, n=1)
        hint = f' Did you mean "{near[0]}"?' if near else " docs/configuration.md lists them all."
        raise InputError(f'There is no setting "{name}"{where}.{hint}')
