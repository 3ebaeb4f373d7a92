"""Entity resolution for companies and people, with no settings.

result = samewise.resolve("customers.csv", "suppliers.xlsx")
result.clusters
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from samewise.schema.errors import (
    ConfirmationError,
    DecisionError,
    InputError,
    NotFoundError,
    OutputError,
    SamewiseError,
    ServiceError,
    SettingsError,
    WorkspaceError,
)

if TYPE_CHECKING:
    from samewise.api.cleaning import clean_record
    from samewise.api.evaluation import Evaluation, evaluate
    from samewise.api.leads import Leads, leads, publish
    from samewise.api.names import compare_names
    from samewise.api.profiling import Profile, profile
    from samewise.api.resolving import editions, explain, resolve
    from samewise.api.result import Result
    from samewise.api.succession import fetch, successors, suggest
    from samewise.api.workspace import Workspace
    from samewise.formats.dataset import Dataset
    from samewise.ownership.result import Ownership
    from samewise.pipeline.explanation import Explanation
    from samewise.schema.presets import preset
    from samewise.schema.settings import Settings
    from samewise.schema.sweep import SweepSettings
    from samewise.server.running import serve
    from samewise.server.tokens import token
    from samewise.workspace.reports import Report

__all__ = [
    "ConfirmationError",
    "Dataset",
    "DecisionError",
    "Evaluation",
    "Explanation",
    "InputError",
    "Leads",
    "NotFoundError",
    "OutputError",
    "Ownership",
    "Profile",
    "Report",
    "Result",
    "SamewiseError",
    "ServiceError",
    "Settings",
    "SettingsError",
    "SweepSettings",
    "Workspace",
    "WorkspaceError",
    "clean_record",
    "compare_names",
    "editions",
    "evaluate",
    "explain",
    "fetch",
    "leads",
    "preset",
    "profile",
    "publish",
    "resolve",
    "serve",
    "successors",
    "suggest",
    "token",
]

# Loaded on first use, because Polars and Numba take most of a second to import.
_HOMES = {
    "Dataset": "formats.dataset",
    "Evaluation": "api.evaluation",
    "Explanation": "pipeline.explanation",
    "Leads": "api.leads",
    "Ownership": "ownership.result",
    "Profile": "api.profiling",
    "Report": "workspace.reports",
    "Result": "api.result",
    "Settings": "schema.settings",
    "SweepSettings": "schema.sweep",
    "Workspace": "api.workspace",
    "clean_record": "api.cleaning",
    "compare_names": "api.names",
    "editions": "api.resolving",
    "evaluate": "api.evaluation",
    "explain": "api.resolving",
    "fetch": "api.succession",
    "leads": "api.leads",
    "preset": "schema.presets",
    "profile": "api.profiling",
    "publish": "api.leads",
    "resolve": "api.resolving",
    "serve": "server.running",
    "successors": "api.succession",
    "suggest": "api.succession",
    "token": "server.tokens",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'samewise' has no attribute {name!r}")
    return getattr(import_module(f"samewise.{_HOMES[name]}"), name)
