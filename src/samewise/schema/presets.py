"""Built-in sets of settings, which are TOML files that users may copy."""

import tomllib
from pathlib import Path
from typing import Any

from samewise.schema.errors import SettingsError

_FOLDER = Path(__file__).with_name("preset_files")
_SWEEP_FOLDER = _FOLDER / "successors"
_USUAL_SWEEP, _ROOT_SWEEP = "fmcsa", "register"
# A preset states a whole policy, so in a workspace nothing of an earlier one is left.
NO_POLICY: dict[str, Any] = {
    "type": None,
    "columns": {},
    "words": {},
    "types": {},
    "addresses": None,
}


def preset_names() -> list[str]:
    """Those for resolving."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def _text(name: str, *folders: Path) -> str:
    paths = {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}
    if not isinstance(name, str) or name not in paths:
        raise SettingsError(f"there is no preset named {name!r}; use {', '.join(paths)}")
    return paths[name].read_text(encoding="utf-8")


def preset(name: str) -> str:
    """The text of a preset, to save, edit and pass back as `config`."""
    return _text(name, _FOLDER, _SWEEP_FOLDER)


def overlaid(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: overlaid(base.get(key), value) for key, value in changes.items()}


def over_preset(name: str, changes: dict[str, Any]) -> dict[str, Any]:
    """Tables are combined key by key. Anything else in `changes` replaces the preset's."""
    return dict(overlaid(NO_POLICY | tomllib.loads(_text(name, _FOLDER)), changes))


def over_sweep_preset(content: dict[str, Any]) -> dict[str, Any]:
    """As `over_preset`, for the presets of the successor sweep, which build on each other."""
    name = content.get("preset", "default")
    base = tomllib.loads(_text(_USUAL_SWEEP if name == "default" else name, _SWEEP_FOLDER))
    return dict(overlaid(base if name == _ROOT_SWEEP else over_sweep_preset(base), content))
