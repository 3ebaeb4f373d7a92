"""The values in which two entities must not differ, if a rule is to merge them."""

from typing import NamedTuple

from samewise.schema.policy import Policy


class Guard(NamedTuple):
    rule: int | None  # that objects; None if the merging rule or the score itself does
    is_veto: bool


def vetoes_before(policy: Policy, rule: int) -> dict[str, Guard]:
    return {name: guard for name, guard in guards_of(policy, rule).items() if guard.is_veto}


def guards_of(policy: Policy, rule: int) -> dict[str, Guard]:
    """Past the last rule come the score, and then the LLM. The weightiest guards are last."""
    rules = policy.rules
    own = list(rules[rule].unless_different) if rule < len(rules) else []
    if rule >= len(rules) or rules[rule].then is None:
        own += policy.unless_different
    if rule > len(rules):
        own += [
            name for asking in rules if asking.then == "ask" for name in asking.unless_different
        ]
    guards = dict.fromkeys(own, Guard(None, False))
    for at, earlier in reversed(list(enumerate(rules[:rule]))):
        for name in earlier.different if earlier.only_objects else ():
            guards.pop(name, None)
            guards[name] = Guard(at, earlier.then == "apart")
    return guards
