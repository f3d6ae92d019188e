"""Tools' views, drawn for a terminal."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def figure(value: float | None, places: int, sign: str = "") -> str:
    """At least `places` decimals, and more if the value has them: a price is never rounded."""
    if value is None:
        return "n/a"
    exact = Decimal(str(value))
    return f"{exact:{sign},.{max(places, decimals(exact))}f}"


def decimals(value: Decimal) -> int:
    return len(f"{value.normalize():f}".partition(".")[2])


def show_quote(view: dict[str, Any]) -> None:
    instrument = view["instrument"]
    places = decimals(Decimal(str(instrument["tick"])))

    table = Table(box=box.SIMPLE, show_header=False)
    table.add_column(style="dim")
    table.add_column(justify="right")
    table.add_row("Last", Text(f"{figure(view['last'], places)} {instrument['currency']}", "bold"))
    if view["change"] is not None and view["change_percent"] is not None:
        change = f"{figure(view['change'], places, '+')} ({view['change_percent']:+.2f}%)"
        table.add_row("Change", Text(change, "red" if view["change"] < 0 else "green"))
    for field in ("bid", "ask", "open", "high", "low", "previous_close"):
        table.add_row(field.replace("_", " ").capitalize(), figure(view[field], places))
    table.add_row("Volume", figure(view["volume"], 0))

    console = Console(markup=False, highlight=False)
    heading = Text.assemble((instrument["symbol"], "bold"), f"  {instrument['name']} · {instrument['exchange']}")
    if view["simulated"]:
        heading.append("  SIMULATED", "bold yellow")
    console.print(heading, table)
    console.print(f"{view['source']} · {datetime.fromisoformat(view['at']).astimezone():%F %T %Z}", style="dim")
