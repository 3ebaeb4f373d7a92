"""Read a share, however it is spelled."""

import re
import unicodedata

from samewise.schema.relationships import OPEN_BOUND

Bounds = tuple[float, float]  # in percent

_NUMBER = r"(\d{1,20}(?:[.,]\d{1,30})?(?:e-\d\d?)?|[.,]\d{1,30})"
_UNITS = re.compile(r"[%()]|per ?cent|\bpct\b|^between|^ca?\.|^~|^'")
_ABOVE, _FROM = r">|over|above|more than|greater than", r">=|≥|at least|min(?:imum|\.)?|from"
_BELOW, _UP_TO = r"<|under|below|less than", r"<=|≤|at most|up to|max(?:imum|\.)?|not more than"
_RANGE = re.compile(
    rf"(?:({_ABOVE})|{_FROM})? ?{_NUMBER} ?(?:[-–—]|\.\.|-?to-?|bis|and|but|(?=[<≤lnu]))"
    rf" ?(?:({_BELOW})|{_UP_TO})? ?{_NUMBER}"
)
_UK_BAND = re.compile(r"^ownership-of-shares-(\d+)-to-(\d+)-percent.*")
_FORMS = {
    rf"(?:{_ABOVE}) ?{_NUMBER}": lambda n: (n + OPEN_BOUND, 100.0),
    rf"(?:{_FROM}) ?{_NUMBER}": lambda n: (n, 100.0),
    rf"{_NUMBER} ?(?:\+|or more)": lambda n: (n, 100.0),
    rf"(?:{_BELOW}) ?{_NUMBER}": lambda n: (0.0, n - OPEN_BOUND),
    rf"(?:{_UP_TO}) ?{_NUMBER}": lambda n: (0.0, n),
    rf"{_NUMBER} ?or less": lambda n: (0.0, n),
    r"(\d{1,20}) ?/ ?(0*[1-9]\d{0,19})": lambda a, b: (100 * a / b,) * 2,
    r"(\d\d?) (\d)/([1-9])": lambda whole, a, b: (whole + a / b,) * 2,
    _NUMBER: lambda n: (n, n),
}


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _bounds(text: str) -> Bounds | None:
    for pattern, bounds in _FORMS.items():
        if found := re.fullmatch(pattern, text):
            return bounds(*map(_number, found.groups()))  # type: ignore[operator,no-any-return]
    if found := _RANGE.fullmatch(text):
        above, low, below, high = found.groups()
        return _number(low) + OPEN_BOUND * bool(above), _number(high) - OPEN_BOUND * bool(below)
    return None


def parse_share(text: str) -> Bounds | None:
    """None unless it lies within 0 to 100."""
    text = _UK_BAND.sub(r">\1-\2", unicodedata.normalize("NFKC", text[:200]))
    bounds = _bounds(" ".join(_UNITS.sub(" ", text.lower()).split()).strip("- ") or "?")
    is_negative = text.lstrip().startswith("-")
    return bounds if bounds and 0 <= bounds[0] <= bounds[1] <= 100 and not is_negative else None
