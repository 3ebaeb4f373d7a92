"""Built-in sets of settings, which are TOML files that users may copy."""

import tomllib
from pathlib import Path
from typing import Any

from samewise.schema.errors import SettingsError

_FOLDER = Path(__file__).with_name("preset_files")
# A preset states a whole policy, so in a workspace nothing of an earlier one is left.
NO_POLICY: dict[str, Any] = {
    "type": None,
    "columns": {},
    "words": {},
    "types": {},
    "addresses": None,
}


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def preset(name: str) -> str:
    """The text of a preset, to save, edit and pass back as `config`."""
    if name not in preset_names():
        raise SettingsError(f"there is no preset named {name!r}; use {', '.join(preset_names())}")
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def overlaid(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: overlaid(base.get(key), value) for key, value in changes.items()}


def over_preset(name: str, changes: dict[str, Any]) -> dict[str, Any]:
    """Tables are combined key by key. Anything else in `changes` replaces the preset's."""
    return dict(overlaid(NO_POLICY | tomllib.loads(preset(name)), changes))
