"""Email addresses."""

import numpy as np

from samewise.arrays.texts import Texts
from samewise.arrays.words import ALPHANUMERIC, MARKED, Words, alphabet
from samewise.fields import keys
from samewise.fields.compare.comparers import CODE
from samewise.fields.keys import Key
from samewise.fields.kind import (
    DISTINCTIVE,
    SUPPORTS,
    WEB,
    Kind,
    Odds,
    Prior,
    Sample,
    Separator,
    Slot,
)
from samewise.fields.lexicon import lexicon
from samewise.schema.settings import Column

_ALPHABET = alphabet(ALPHANUMERIC + "._+-%", skip="'", marks="@")


def _clean(cells: Texts, _: Column) -> tuple[Words, ...]:
    """Two words: the mailbox and the host of the first address in the cell."""
    words = Words.split(cells, _ALPHABET)
    mailbox = words.before(words.has(MARKED)) & ~lexicon("placeholders", "mailbox").holds(words)
    mailbox &= ~words.after(words.onwards(mailbox))
    return (words.keep(mailbox | words.after(mailbox)),)


def _recognises(sample: Sample) -> float:
    return sample.share_matching(r"[^@]{1,200}@[a-z\d-]+\.[a-z].*")


EMAIL = Kind(
    name="email",
    field="email",
    clean=_clean,
    accepts=_recognises,
    recognises=_recognises,
    separator=Separator.any_of(";|,\n"),
    also_read_as="website",
    slots=(
        Slot(
            None,
            CODE,
            lambda words: np.where(words.is_first, np.minimum(2.5 * words.size + 3, 22), 4.0),
            person=Prior(
                match=Odds(0.72, 0.03, different=0.25),
                related=Odds(0.04, 0.02, different=0.94),
                role=DISTINCTIVE,
                max_holders=12,
            ),
            company=Prior(
                match=Odds(0.6, 0.02, different=0.38),
                related=Odds(0.12, 0.02, different=0.86),
                role=DISTINCTIVE | SUPPORTS,
                group=WEB,
                max_holders=10,
            ),
            keys=(Key(keys.ALL_WORDS, strong=True),),
            between_words="@",
        ),
    ),
)
