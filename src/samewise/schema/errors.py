"""Every error that samewise raises on purpose. Each message names the cause."""


class SamewiseError(Exception):
    """Base class for callers to catch."""


class InputError(SamewiseError):
    """A file, frame or record reference cannot be used."""


class NotFoundError(InputError):
    """A workspace has no such record, entity or source."""


class SettingsError(SamewiseError):
    """The settings are invalid, or do not fit the sources."""


class DecisionError(SamewiseError):
    """Decisions are unreadable, or contradict each other."""


class OutputError(SamewiseError):
    """Results cannot be written safely."""


class WorkspaceError(SamewiseError):
    """A workspace cannot be opened, read or written. It is as it was before."""


class ConfirmationError(InputError):
    """A load looks like a mistake. It goes ahead if confirmed."""


class ServiceError(SamewiseError):
    """A server that was asked for cannot be reached, or refuses."""
