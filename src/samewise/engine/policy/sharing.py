"""Find the forms of a value that identify nobody, because different entities give them."""

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import rank_in_run, stable_order
from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs, Mask
from samewise.arrays.words import HAS_DIGIT, Words
from samewise.engine.policy import comparing
from samewise.engine.policy.holdings import Holding
from samewise.fields.compare.measures import KIN, SPELLS

_NAMES_PER_FAMILY = 10  # more that start alike are no longer taken for one group
_CLAIMANTS_COMPARED = 8


def _per_form(holding: Holding, forms: Ints) -> Ints:
    return np.bincount(forms, minlength=len(holding.vocabulary.texts)).astype(np.int32)


def _families(names: Texts) -> Longs:
    """Names that have the same first word and the same numbers are related."""
    words, family = Words.split(names), np.zeros(len(names), np.int64)
    words = words.keep(words.is_first | words.has(HAS_DIGIT))
    np.add.at(family, words.owner, words.hash)
    return family


def given_by_many(holding: Holding, names: Holding, fewest: int) -> Mask:
    """For each form: that many unrelated names give it. A name that it spells does not count."""
    pair, name = names.lists.each(holding.node)
    form = holding.form.take(pair)
    once = distinct(mixed(mixed(form) + name)).firsts
    once = once[(_per_form(holding, form.take(once)) >= fewest).take(form.take(once))]
    form, spelled = form.take(once), names.vocabulary.texts.take(name.take(once))
    both, own = (
        Texts.concat([spelled, holding.vocabulary.texts.take(form)]),
        np.arange(len(form), dtype=np.int32),
    )
    is_foreign = comparing.measured(both, own, own + len(own), SPELLS) == 0
    form, family = form[is_foreign], _families(spelled)[is_foreign]
    order = stable_order(codes := distinct(mixed(family + form)).codes)
    counted = order[rank_in_run(codes.take(order)) % _NAMES_PER_FAMILY == 0]
    return _per_form(holding, form.take(counted)) >= fewest


def contested(holding: Holding, names: Holding) -> Mask:
    """For each form: two records whose names are plainly different claim it."""
    name = names.signature.take(holding.node)
    claims = np.flatnonzero(name)
    claims = claims.take(distinct(mixed(name[claims] + holding.form[claims])).firsts)
    codes = distinct(holding.vocabulary.hashes.take(holding.form.take(claims))).codes
    order = stable_order(codes)
    claims, rank = claims.take(order), rank_in_run(codes.take(order))
    is_contested = np.zeros(len(holding.vocabulary.texts), np.bool_)
    for step in range(1, _CLAIMANTS_COMPARED):
        later = np.flatnonzero(rank >= step)
        ends = claims.take(np.stack([later - step, later]))
        forms, nodes = holding.form.take(ends), holding.node.take(ends)
        kinship = names.best(lambda own, a, b: comparing.measured(own.texts, a, b, KIN), *nodes)
        is_one = comparing.agreement(holding.vocabulary, *forms) == 1
        is_contested[forms[:, is_one & (kinship == 0)]] = True
    return is_contested


def split_between(holding: Holding, entity: Ints) -> Mask:
    """For each form: more than one entity holds it."""
    owners = distinct(mixed(mixed(holding.form) + entity.take(holding.node))).firsts
    return _per_form(holding, holding.form.take(owners)) > 1
