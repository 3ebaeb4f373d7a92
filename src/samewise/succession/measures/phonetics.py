"""Sound codes for words, each distinct word encoded once."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from samewise.arrays.hashing import distinct
from samewise.arrays.runs import offsets_of
from samewise.arrays.texts import Texts
from samewise.arrays.types import Ints, Longs
from samewise.arrays.words import Words
from samewise.engine.search import Lists
from samewise.schema.errors import SettingsError
from samewise.schema.folders import cache_folder

Encode = Callable[[list[str]], list[str]]  # gives each word's codes, with spaces between

# Beider-Morse lists every reading, and their number multiplies with each vowel and each x.
_MOST_LETTERS, _MOST_XS = 14, 3


def codes_of_words(words: Words, encode: Encode) -> tuple[Ints, Longs]:
    """The owner and the hash of every code."""
    vocabulary = distinct(words.hash)
    spelled = Texts.of_spans(
        words.text, *(own.take(vocabulary.firsts) for own in (words.start, words.size))
    )
    codes = Words.of(encode(spelled.strings()))
    by_word = Lists(offsets_of(np.bincount(codes.owner, minlength=codes.count)), codes.owner)
    word, place = by_word.places(vocabulary.codes)
    return words.owner.take(word), codes.hash.take(place)


def check_encoders_installed() -> None:
    if find_spec("abydos") is None:
        raise SettingsError(
            "the classic preset needs the Beider-Morse encoder, which is under the GPL and so an "
            "extra: pip install '.[classic]' in a clone, or pip install abydos"
        )


def _double_metaphone(words: list[str]) -> list[str]:
    from abydos.phonetic import DoubleMetaphone

    encoder = DoubleMetaphone(max_length=6)
    return [" ".join(encoder.encode(word)) for word in words]


def _open_cache() -> sqlite3.Connection:
    """In memory, if the cache folder cannot be used."""
    path = cache_folder() / f"beider_morse_{version('abydos')}.db"
    table = "CREATE TABLE IF NOT EXISTS codes (word TEXT PRIMARY KEY, codes TEXT)"
    with suppress(OSError, sqlite3.Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        return sqlite3.connect(path, timeout=60).execute(table).connection
    return sqlite3.connect(":memory:").execute(table).connection


def _beider_morse(words: list[str]) -> list[str]:
    from abydos.phonetic import BeiderMorse

    encoder = BeiderMorse(language_arg="english,spanish", name_mode="gen", match_mode="approx")
    words = [word[:_MOST_LETTERS] for word in words]
    with closing(_open_cache()) as db:
        known = dict(db.execute("SELECT word, codes FROM codes"))
        new = {
            word: word if word.count("x") > _MOST_XS else encoder.encode(word)
            for word in set(words) - known.keys()
        }
        with suppress(sqlite3.Error), db:
            db.executemany("REPLACE INTO codes VALUES (?, ?)", new.items())
    known |= new
    return [known[word] for word in words]


ENCODERS: dict[str, Encode] = {"double-metaphone": _double_metaphone, "beider-morse": _beider_morse}
