"""Turn templates into responses, and the filters that the templates share."""

import re
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from samewise.server.limits import MAX_TEXT

_HEADINGS = {
    403: "That is not allowed",
    404: "Nothing is here",
    500: "Something went wrong",
}
_INITIALS = {"duns", "id", "imo", "lei", "ssn", "url", "vat", "vin"}
_BETWEEN_WORDS = re.compile(r"[_\s]+|(?<=\w)\.(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])")
_LONGEST_LABEL = 60
# These reverse the text that follows, and an unpaired one does so even beyond its <bdi>.
_DIRECTION_CONTROLS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_PARAMETER = re.compile(r"\b(?:query|path)\.(\w+): (?:Input|String)")


def _shown(value: object) -> object:
    """What every `{{ }}` prints. Text that must come back exactly, such as an id, takes `| e`."""
    return _DIRECTION_CONTROLS.sub("", value) if type(value) is str else value


def _cut(text: str, length: int) -> str:
    """Jinja's own filter drops the whole last word, which may be nearly all of the text."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _counted(count: int, one: str, many: str | None = None) -> str:
    """Such as "1 entity" and "1,200 entities"."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _label(field: str) -> str:
    """Such as "Birth date" and "Tax ID", also from a header such as TAX_ID or taxId."""
    words = _BETWEEN_WORDS.split(field)
    words = [word.lower() for word in words] if words[1:] else words
    text = " ".join(word.upper() if word in _INITIALS else word for word in words)
    return _cut(_capitalised(text.strip()), _LONGEST_LABEL)


def _time(moment: str) -> Markup:
    """To the minute. `moment` is as the workspace writes it."""
    return Markup('<time datetime="{0}" class="nowrap">{1} {2} UTC</time>').format(
        moment, moment[:10], moment[11:16]
    )


def _day(moment: str) -> Markup:
    return Markup('<time datetime="{0}" class="nowrap">{0}</time>').format(moment[:10])


def entity_url(entity: str) -> str:
    return f"/entity/{quote(entity, safe='')}"


def record_url(reference: str) -> str:
    return f"/entity?{urlencode({'ref': reference})}"


def _link(url: str, text: str) -> Markup:
    return Markup('<a href="{}"><bdi>{}</bdi></a>').format(url, _shown(text))


@jinja2.pass_context
def _here(context: jinja2.runtime.Context, **changes: object) -> str:
    """This page's address with some parameters changed. None leaves one out."""
    request: Request = context["request"]
    kept = [item for item in request.query_params.multi_items() if item[0] not in changes]
    query = urlencode([item for item in (*kept, *changes.items()) if item[1] not in (None, "")])
    return request.url.path + f"?{query}" * bool(query)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("samewise.server"),
    autoescape=True,
    finalize=_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"here": _here, "MAX_TEXT": MAX_TEXT}
TEMPLATES.filters |= {
    "number": "{:,}".format,
    "figure": lambda number: "" if number is None else f"{number:.10g}",
    "counted": _counted,
    "percent": lambda share, digits=0: f"{share:.{digits}%}",
    "capitalised": _capitalised,
    "label": _label,
    "truncate": _cut,
    "time": _time,
    "day": _day,
    "entity_url": entity_url,
    "record_url": record_url,
    "entity_link": lambda entity, text=None: _link(entity_url(entity), text or entity),
    "record_link": lambda record, text=None: _link(record_url(record), _cut(text or record, 100)),
}


def page(request: Request, template: str, /, **values: Any) -> HTMLResponse:
    text = TEMPLATES.get_template(template).render(values, request=request)
    return HTMLResponse(text.encode(errors="replace"))


def _for_people(status: HTTPStatus, message: str) -> str:
    """The framework words its refusals for programs."""
    if status == HTTPStatus.NOT_FOUND and message == status.phrase:
        return "no page has this address."
    return _PARAMETER.sub(r"the value of “\1”", message)


def error_page(request: Request, status: int, message: str) -> HTMLResponse:
    fallback = "That did not work" if status < HTTPStatus.INTERNAL_SERVER_ERROR else _HEADINGS[500]
    heading = _HEADINGS.get(status, fallback)
    message = _for_people(HTTPStatus(status), message)
    response = page(request, "error.html", status=status, heading=heading, message=message)
    response.status_code = status
    return response
