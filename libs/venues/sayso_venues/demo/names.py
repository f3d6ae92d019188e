"""From what a person typed to instruments: exactly, or by resemblance."""

import re
from difflib import SequenceMatcher

from sayso_venues.demo.catalog import BEST_KNOWN, LISTINGS, Listing
from sayso_venues.types import Instrument

_NEAR = 0.74  # One wrong letter in four still passes.


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _squash(text: str) -> str:
    return "".join(_words(text))


class _Entry:
    def __init__(self, listing: Listing) -> None:
        self.instrument = listing.instrument
        names = (listing.instrument.symbol, listing.instrument.name, *listing.aliases)
        self.symbol = _squash(listing.instrument.symbol)
        self.names = {_squash(name) for name in names}
        self.words = {word for name in names for word in _words(name)}

    def rank(self, query: str, words: list[str]) -> int | None:
        if query in self.names:
            return 0
        if self.symbol.startswith(query):
            return 1
        if any(name.startswith(query) for name in self.names):
            return 2
        if all(any(own.startswith(word) for own in self.words) for word in words):
            return 3
        return None

    def likeness(self, matcher: "SequenceMatcher[str]") -> float:
        best = 0.0
        for name in self.names | self.words:
            matcher.set_seq1(name)
            if matcher.real_quick_ratio() >= _NEAR and matcher.quick_ratio() >= _NEAR:
                best = max(best, matcher.ratio())
        return best


_FAME = {symbol: place for place, symbol in enumerate(BEST_KNOWN)}
_ENTRIES = sorted(map(_Entry, LISTINGS), key=lambda entry: _FAME.get(entry.instrument.symbol, len(_FAME)))


def lookup(name: str) -> list[Instrument]:
    squashed = _squash(name)
    return [entry.instrument for entry in _ENTRIES if squashed in entry.names]


def search(query: str) -> list[Instrument]:
    """Exact names, then prefixes, words and near spellings; the better known first among equals."""
    if not query.strip():
        return [entry.instrument for entry in _ENTRIES]
    words = _words(query)
    if not words:
        return []
    squashed = "".join(words)
    matcher = SequenceMatcher(b=squashed)
    ranked: list[tuple[float, Instrument]] = []
    for entry in _ENTRIES:
        if (rank := entry.rank(squashed, words)) is not None:
            ranked.append((rank, entry.instrument))
        elif len(squashed) > 3 and (likeness := entry.likeness(matcher)) >= _NEAR:
            ranked.append((5 - likeness, entry.instrument))
    return [instrument for _, instrument in sorted(ranked, key=lambda pair: pair[0])]
