"""Words that the command line and the web app share."""

from typing import Any

from samewise.workspace.reading.entity import Relationship


def count_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


def loaded_words(source: dict[str, Any]) -> str:
    records = count_words(
        {name: source[name] for name in ("added", "updated", "removed", "unchanged")}
        | {"left out as erased": source["erased"]}
    )
    related = count_words(source.get("relationships") or {})
    return (
        "; ".join(filter(None, [records, related and f"relationships: {related}"])) or "no records"
    )


def terms_of(link: Relationship) -> str:
    bounds = dict.fromkeys(
        f"{bound:g}" for bound in (link.share, link.share_max) if bound is not None
    )
    ended = "ended" if link.end == "" else link.end and f"until {link.end}"
    share = " ".join(filter(None, ["-".join(bounds) + "%" * bool(bounds), link.interest]))
    return ", ".join(
        filter(
            None,
            [share, link.position, link.start and f"since {link.start}", ended],
        )
    )
