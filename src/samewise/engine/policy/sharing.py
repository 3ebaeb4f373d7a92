"""Find the forms of a value that identify nobody, because different entities give them."""

import numpy as np

from samewise.arrays.hashing import distinct, mixed
from samewise.arrays.runs import neighbours, rank_in_run, stable_order
from samewise.arrays.types import Floats, Ints, Mask
from samewise.engine.policy import comparing
from samewise.engine.policy.holdings import Holding
from samewise.fields.kinship import Names
from samewise.fields.ruled import Vocabulary

_NAMES_PER_FAMILY = 10  # more that start alike are no longer taken for one group
_CLAIMANTS_COMPARED = 8


def _per_form(holding: Holding, forms: Ints) -> Ints:
    return np.bincount(forms, minlength=len(holding.vocabulary.texts)).astype(np.int32)


def given_by_many(holding: Holding, names: Holding, fewest: int) -> Mask:
    """For each form: that many unrelated names give it. A name that it spells does not count."""
    pair, name = names.lists.each(holding.node)
    form = holding.form.take(pair)
    once = distinct(mixed(mixed(form) + name)).firsts
    once = once[(_per_form(holding, form.take(once)) >= fewest).take(form.take(once))]
    form, givers = form.take(once), Names.of(names.vocabulary.texts.take(name.take(once)))
    is_foreign = ~givers.are_spelled_by(holding.vocabulary.texts.take(form))
    form, family = form[is_foreign], givers.family[is_foreign]
    order = stable_order(codes := distinct(mixed(family + form)).codes)
    counted = order[rank_in_run(codes.take(order)) % _NAMES_PER_FAMILY == 0]
    return _per_form(holding, form.take(counted)) >= fewest


def _kinship(vocabulary: Vocabulary, a: Ints, b: Ints) -> Floats:
    used = distinct(mixed(forms := np.append(a, b)))
    names = Names.of(vocabulary.texts.take(forms.take(used.firsts)))
    return names.are_kin(used.codes[: len(a)], used.codes[len(a) :]).astype(np.float64)


def contested(holding: Holding, names: Holding) -> Mask:
    """For each form: two records whose names are plainly different claim it."""
    name = names.signature.take(holding.node)
    claims = np.flatnonzero(name)
    claims = claims.take(distinct(mixed(name[claims] + holding.form[claims])).firsts)
    codes = distinct(holding.vocabulary.hashes.take(holding.form.take(claims))).codes
    order = stable_order(codes)
    ends = claims.take(order.take(neighbours(codes.take(order), _CLAIMANTS_COMPARED).T))
    forms, is_contested = holding.form.take(ends), np.zeros(len(holding.vocabulary.texts), np.bool_)
    is_one = comparing.agreement(holding.vocabulary, *forms) == 1
    is_contested[forms[:, is_one & (names.best(_kinship, *holding.node.take(ends)) == 0)]] = True
    return is_contested


def split_between(holding: Holding, entity: Ints) -> Mask:
    """For each form: more than one entity holds it."""
    owners = distinct(mixed(mixed(holding.form) + entity.take(holding.node))).firsts
    return _per_form(holding, holding.form.take(owners)) > 1
