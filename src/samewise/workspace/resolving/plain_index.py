"""The parts of an index as JSON that may hold arrays, and back."""

from dataclasses import replace
from typing import Any

from samewise.arrays.texts import Texts
from samewise.engine.fingerprints import Fingerprints
from samewise.engine.frequencies import Frequencies
from samewise.engine.kernels.evidence import Weights
from samewise.engine.lookups import Lookup
from samewise.engine.model import Model
from samewise.engine.packing import Common
from samewise.fields.compare.store import Store
from samewise.fields.encoded import Encoded, EncodedSlot
from samewise.fields.ruled import Ruled, Vocabulary
from samewise.schema.policy import Policy
from samewise.workspace.resolving.index import Shelf


def _plain_prints(prints: Fingerprints) -> dict[str, Any]:
    return vars(prints) | {"keys": list(prints.keys.items())}


def _prints(plain: dict[str, Any]) -> Fingerprints:
    keys = {Lookup(*lookup): columns for lookup, columns in plain["keys"]}
    return replace(Fingerprints(**plain), keys=keys)


def _plain_ruled(ruled: Ruled) -> list[Any]:
    forms = {n: (v.texts.data, v.texts.offsets, v.scopes) for n, v in ruled.vocabularies.items()}
    return [ruled.policy.model_dump_json(exclude_unset=True), forms, ruled.columns]


def _ruled(stated: str, forms: dict[str, Any], columns: dict[str, Any]) -> Ruled:
    policy = Policy.model_validate_json(stated)
    vocabularies = {
        name: Vocabulary(policy.values[name], Texts(data, offsets), scopes)
        for name, (data, offsets, scopes) in forms.items()
    }
    return Ruled(policy, vocabularies, columns)


def plain_stock(stock: Encoded) -> dict[str, Any]:
    return vars(stock) | {
        "store": stock.store[:3],
        "slots": [(s.field, s.kind, s.place, s.values.start, s.values.stop) for s in stock.slots],
        "ruled": stock.ruled and _plain_ruled(stock.ruled),
    }


def stock_of(plain: dict[str, Any]) -> Encoded:
    slots = [
        EncodedSlot.of(plain["entity_type"], field, kind, place, range(*values))
        for field, kind, place, *values in plain["slots"]
    ]
    ruled = plain["ruled"] and _ruled(*plain["ruled"])
    return replace(Encoded(**plain), store=Store(*plain["store"]), slots=slots, ruled=ruled)


def fitted_part(shelf: Shelf) -> list[Any]:
    model = shelf.model
    prints = _plain_prints(shelf.fitted_prints)
    return [model.size, model.weights, model.populations, model.fitted, prints, shelf.fitted_edges]


def later_part(shelf: Shelf) -> list[Any]:
    return [
        shelf.model.risen, shelf.common, _plain_prints(shelf.later_prints),
        plain_stock(shelf.later_stock), shelf.shared_forms, shelf.later_edges, shelf.outdated,
        shelf.churn,
    ]  # fmt: skip


def shelf_of(fitted: list[Any], later: list[Any]) -> Shelf:
    size, weights, populations, frequencies, fitted_prints, fitted_edges = fitted
    risen, common, later_prints, later_stock, *rest = later
    weights = Weights(*weights)
    apart, near = weights.related_priors
    weights = weights._replace(related_priors=(apart, near))
    model = Model(size, weights, populations, Frequencies(*frequencies), Frequencies(*risen))
    return Shelf(
        model, Common(*common), _prints(fitted_prints), fitted_edges, _prints(later_prints),
        stock_of(later_stock), *rest,
    )  # fmt: skip
