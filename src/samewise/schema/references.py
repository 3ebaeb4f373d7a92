"""How a record is addressed."""

from collections.abc import Collection

Address = tuple[str, str]  # a source and an id


def readings_of(reference: str, sources: Collection[str]) -> tuple[list[Address], list[Address]]:
    """What a reference could mean as `SOURCE:ID`, and failing that as a bare id."""
    addressed = [(s, reference[len(s) + 1 :]) for s in sources if reference.startswith(f"{s}:")]
    return addressed, [(source, reference) for source in sources]
