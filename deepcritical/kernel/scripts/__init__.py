"""Programs for other processes. None imports DeepCritical, which may be absent or out of reach there."""

from pathlib import Path

KEEPER, CONFINE, PROBE, GUEST, STILLS = (
    Path(__file__).with_name(f"{name}.py") for name in ("keeper", "confine", "probe", "guest", "stills")
)
