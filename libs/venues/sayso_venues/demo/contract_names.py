"""From a contract's symbol, or a trader's way of saying it, to contracts."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

from sayso_venues.demo import names
from sayso_venues.demo.contracts import FAMILIES, MONTHS, NFO, Contract, Family, contract
from sayso_venues.types import Right

_LONGEST = 100
_FIRST_YEAR = 2011  # The first whose contracts lie wholly within the market's history.

_MONTH = "|".join(MONTHS)
_NFO_SYMBOL = re.compile(rf"([A-Z]+)(\d\d)({_MONTH})(\d\d)(?:FUT|([1-9]\d{{0,6}}(?:\.\d)?)([CP])E)", re.ASCII)
_OCC_SYMBOL = re.compile(r"([A-Z]+) *(\d\d)(\d\d)(\d\d)([CP])(\d{8})", re.ASCII)

_TOKEN = re.compile(r"\d{4}-\d\d-\d\d|\d+(?:\.\d+)?|[^\W\d_]+")
_FILLER = re.compile(r"(?<=\d)(?:,(?=\d\d)|(?:ST|ND|RD|TH)\b)")  # As in 25,000 and 28th.
_NUMBER = r"\d{1,7}(?:\.\d{1,3})?"
_RIGHT = r"(CE|PE|CALLS?|PUTS?|C|P)(?: OPTIONS?)?"
_MONTH_WORD = rf"(?P<month>{_MONTH})(?:R?UARY|CH|IL|E|Y|UST|T|TEMBER|OBER|EMBER)?"
_DATES = [
    re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"),
    re.compile(rf"(?P<day>\d\d?) {_MONTH_WORD}(?: (?P<year>\d\d|\d{{4}}))?"),
    re.compile(rf"{_MONTH_WORD}(?: (?P<day>\d\d?))?(?: (?P<year>\d{{4}}))?"),
]
_RIGHTS = {"C": Right.CALL, "P": Right.PUT}


@dataclass(frozen=True, slots=True)
class _Wish:
    """What was said of a contract. None stands for what was left out."""

    family: Family
    future: bool = False
    strike: Decimal | None = None
    right: Right | None = None
    year: int | None = None
    month: int | None = None
    day: int | None = None

    def expiries(self, now: datetime) -> list[date]:
        return list(filter(self._fits, self.family.expiries(now, futures=self.future)))

    def _fits(self, day: date) -> bool:
        if self.month is not None and self.day is None and not self.family.is_monthly(day):
            return False  # A bare month means its monthly contract.
        return self.year in (None, day.year) and self.month in (None, day.month) and self.day in (None, day.day)


def by_symbol(symbol: str, now: datetime) -> Contract | None:
    """Also one that has expired or left the chain, since orders and positions go on referring to it."""
    found = _decode(symbol.strip().upper()) if len(symbol) <= _LONGEST else None
    if found is None:
        return None
    day, known = found
    listed = known.expires <= now.timestamp() or day in known.family.expiries(now)
    return known if listed else None


def lookup(text: str, now: datetime) -> Contract | None:
    if exact := by_symbol(text, now):
        return exact
    wish = _from_words(text)
    if wish is None or not (days := wish.expiries(now)):
        return None
    if wish.future or (wish.right and wish.strike in wish.family.strikes(now)):
        return contract(wish.family, days[0], wish.strike, wish.right)
    return None


def search(text: str, now: datetime) -> list[Contract]:
    """The contracts nearest to what the text asks for; none unless it asks for a contract."""
    exact = by_symbol(text, now)
    found = [exact] if exact else []
    if wish := _from_symbol(text.strip().upper()) or _from_words(text):
        family = wish.family
        days = wish.expiries(now) or family.expiries(now, futures=wish.future)
        if wish.future:
            found += [contract(family, day) for day in days]
        else:
            wanted = wish.strike or family.opening_price(now)
            strikes = sorted(family.strikes(now), key=lambda strike: abs(strike - wanted))
            rights = [wish.right] if wish.right else list(Right)
            found += [contract(family, days[0], strike, right) for strike in strikes for right in rights]
    return list({each.instrument.symbol: each for each in found}.values())


@lru_cache(maxsize=8192)
def _decode(symbol: str) -> tuple[date, Contract] | None:
    wish = _from_symbol(symbol)
    if wish is None:
        return None
    try:
        day = date(wish.year or 0, wish.month or 0, wish.day or 0)
    except ValueError:
        return None
    family = wish.family
    weekly = family.weekly and not wish.future and day.weekday() == family.exchange.weekday
    on_grid = wish.strike is None or (wish.strike > 0 and wish.strike % family.strike_step == 0)
    if day.year < _FIRST_YEAR or not on_grid or not (weekly or family.is_monthly(day)):
        return None
    return day, contract(family, day, wish.strike, wish.right)


def _from_symbol(symbol: str) -> _Wish | None:
    if match := _NFO_SYMBOL.fullmatch(symbol):
        root, day, month, year, digits, letter = match.groups()
        strike = Decimal(digits) if digits else None
    elif match := _OCC_SYMBOL.fullmatch(symbol):
        root, year, month, day, letter, digits = match.groups()
        strike = Decimal(digits) / 1000
    else:
        return None
    family = FAMILIES.get(root)
    if family is None or (family.exchange is NFO) != (match.re is _NFO_SYMBOL):
        return None
    listing = family.listing
    if family.exchange is NFO and strike and strike / listing.instrument.tick < listing.reference_ticks / 20:
        return None  # NIFTY28JAN27100CE is the 27100 call with no year, not a strike of 100.
    return _Wish(family, strike is None, strike, _RIGHTS.get(letter), 2000 + int(year), _month(month), int(day))


def _from_words(text: str) -> _Wish | None:
    tokens = _TOKEN.findall(_FILLER.sub("", text.upper())) if len(text) <= _LONGEST else []
    for cut in range(len(tokens), 0, -1):  # The longest name first, since "Nifty 50" ends in a number.
        for named in names.lookup(" ".join(tokens[:cut])):
            family = FAMILIES.get(named.symbol)
            return _describe(family, " ".join(tokens[cut:])) if family and cut < len(tokens) else None
    return None


def _describe(family: Family, words: str) -> _Wish | None:
    """Read what follows the underlying's name. Any word that is not understood spoils the whole."""
    strike = right = None
    if future := re.search(r"\bFUT(?:URES?)?\b", words):
        match: re.Match[str] | None = future
    elif match := re.search(rf"(?<!\S)({_NUMBER}) {_RIGHT}\b", words):
        strike, right = match.groups()
    elif match := re.search(rf"\b{_RIGHT}(?: ({_NUMBER}))?(?!\S)", words):
        right, strike = match.groups()
    elif match := re.search(rf"\bOPTIONS?\b|^({_NUMBER})$", words):
        strike = match[1]
    if match is None:
        return None
    what = family, bool(future), Decimal(strike) if strike else None, _RIGHTS[right[0]] if right else None
    rest = " ".join(f"{words[: match.start()]} {words[match.end() :]}".split())
    if not rest:
        return _Wish(*what)
    for pattern in _DATES:
        if when := pattern.fullmatch(rest):
            year, day = (int(digits) if digits else None for digits in when.group("year", "day"))
            return _Wish(*what, 2000 + year if year is not None and year < 100 else year, _month(when["month"]), day)
    return None


def _month(text: str) -> int:
    return int(text) if text.isdigit() else MONTHS.index(text) + 1
