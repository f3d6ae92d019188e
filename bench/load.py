"""Drive concurrent standard turns and measure the server."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

import psutil

RunTurn = Callable[[], AsyncIterator[str]]
"""Run one turn in a new conversation and yield its text, split in any way."""


@dataclass(frozen=True)
class Result:
    turns: int
    cpu_ms_per_turn: float
    turns_per_s: float
    first_text_p50_ms: float
    first_text_p99_ms: float
    chunk_delay_p50_ms: float  # mock's write to client's read; meaningful only when paced
    chunk_delay_p99_ms: float
    rss_mb: float


def process_tree(roots: Sequence[int]) -> set[psutil.Process]:
    parents = {psutil.Process(pid) for pid in roots}
    return parents.union(*(parent.children(recursive=True) for parent in parents))


def cpu_seconds(roots: Sequence[int]) -> float:
    """User and system time of the trees, children that have already exited included."""
    return sum(sum(process.cpu_times()[:4]) for process in process_tree(roots))


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


async def checked_turn(texts: AsyncIterator[str], chunks: int) -> tuple[float, list[float]]:
    """Milliseconds to first text and each chunk's delay. Raises unless every chunk came, in order."""
    started, first, pending = time.monotonic(), 0.0, ""
    delays: list[float] = []
    async for text in texts:
        now = time.monotonic()
        if text and not first:
            first = (now - started) * 1000
        *words, pending = (pending + text).split(" ")
        for word in words:
            index, _, sent_us = word.partition(":")
            if index != str(len(delays)):
                raise RuntimeError(f"expected chunk {len(delays)}, got {word!r}")
            delays.append(now * 1000 - int(sent_us) / 1000)
    if len(delays) != chunks:
        raise RuntimeError(f"got {len(delays)} of {chunks} chunks")
    return first, delays


async def measure(
    run_turn: RunTurn,
    roots: Sequence[int],
    *,
    concurrency: int,
    turns_each: int,
    ramp_s: float = 0,
    chunks: int = 200,
    timeout_s: float = 120,
) -> Result:
    """Run `turns_each` turns in each conversation, their starts spread evenly over `ramp_s`."""
    firsts: list[float] = []
    delays: list[float] = []

    async def conversation(number: int) -> None:
        await asyncio.sleep(ramp_s * number / concurrency)
        for _ in range(turns_each):
            first, turn_delays = await checked_turn(run_turn(), chunks)
            firsts.append(first)
            delays.extend(turn_delays)

    async with asyncio.timeout(timeout_s):
        cpu, started = cpu_seconds(roots), time.monotonic()
        await asyncio.gather(*(conversation(n) for n in range(concurrency)))
    wall = time.monotonic() - started
    await asyncio.sleep(0.2)  # work deferred past the last chunk belongs to the turn
    return Result(
        turns=len(firsts),
        cpu_ms_per_turn=(cpu_seconds(roots) - cpu) * 1000 / len(firsts),
        turns_per_s=len(firsts) / wall,
        first_text_p50_ms=percentile(firsts, 0.5),
        first_text_p99_ms=percentile(firsts, 0.99),
        chunk_delay_p50_ms=percentile(delays, 0.5),
        chunk_delay_p99_ms=percentile(delays, 0.99),
        rss_mb=sum(process.memory_info().rss for process in process_tree(roots)) / 2**20,
    )
