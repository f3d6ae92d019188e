"""A run's life: started, parked, resumed and ended, by whichever replica holds its lease."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from typing import Any, TypeVar

import sqlalchemy as sa

from sayso_agent.conversations import notices
from sayso_agent.models import store as models
from sayso_agent.runs import calls, store
from sayso_agent.runs.journal import CHECKPOINT_SECONDS, Journal
from sayso_agent.runs.run import Progress, Run
from sayso_agent.runs.turn import Setting, Turns
from sayso_agent.tables import runs
from sayso_core.db import Database, now
from sayso_core.due import RETRY, DueWork, Job
from sayso_core.failures import as_problem
from sayso_core.grants import Grant, Verifier
from sayso_core.problem import Problem
from sayso_core.runs import UNFINISHED, RunState, owned_key
from sayso_core.service import cancel
from sayso_core.telemetry import span, traceparent
from sayso_core.wire import dumps

T = TypeVar("T")

# A dead replica may have broadcast events that it never stored. Skipping this many ids passes them all.
ID_GAP = 1_000_000
TOO_MUCH = ("model_rejected",)
RESTARTED = Problem(503, "interrupted", "The answer was interrupted by a restart. Ask again.")


class Runner:
    def __init__(self, db: Database, due: DueWork, journal: Journal, turns: Turns, verifier: Verifier) -> None:
        self._db = db
        self._due = due
        self._journal = journal
        self._turns = turns
        self._verifier = verifier
        self._tasks: set[asyncio.Task[Any]] = set()

    async def start(self, grant: Grant, thread_id: str, question: str) -> bool:
        """Store the question and set to work on it. False means that this run already exists."""
        return await asyncio.shield(self._spawn(self._start(grant, thread_id, question)))

    async def stop(self, key: str) -> None:
        """End a run, wherever it is held."""
        await asyncio.shield(self._spawn(self._stop(key)))

    async def once_idle(self, change: Callable[[sa.Connection], T]) -> T:
        """Make a change to a conversation, stopping any run that it finds unfinished."""
        while True:
            try:
                return await self._db.write(change)
            except store.Unfinished as earlier:
                await self.stop(earlier.key)

    async def take_up(self, job: Job) -> datetime | None:
        """A run has fallen due: one of its cards may be settled, or its replica has died."""
        run = await self._db.read(lambda connection: self._load(connection, job))
        if run is None:
            return None
        with self._journal.holding(run), span("run", run.traceparent):
            if run.state is RunState.RUNNING:
                await self._end(run, RESTARTED)
                return None
            waiting = calls.unanswered(run)
            try:
                answers = [await self._turns.toolbox.collect(run, call, withdraw=False) for call in waiting]
            except Problem as problem:
                if problem.status >= 500:
                    return now() + RETRY
                await self._resume(run)
                await self._end(run, problem)
                return None
            await self._resume(run)
            for call, answer in zip(waiting, answers, strict=True):
                calls.take(run, call, answer)
            await self._carry(run, None)
        return None

    async def drain(self) -> None:
        """Before this replica exits, tell each of its runs' readers the truth."""
        working = [run for run in self._journal.live.values() if run.work]
        for run in working:
            run.interrupted = RESTARTED
        if working:
            await asyncio.wait([self._spawn(self._halt(run)) for run in working], timeout=2)

    async def _start(self, grant: Grant, thread_id: str, question: str) -> bool:
        key, conversation_key = owned_key(grant, grant.run_id), owned_key(grant, thread_id)
        progress = Progress(
            thread_id, [{"role": "user", "content": question}], "" if grant.origin.is_model else question
        )

        def create(connection: sa.Connection) -> tuple[Job, Setting | None] | None:
            number = store.count_turn(connection, grant, thread_id, question)
            if existing := store.find(connection, key):
                if existing.conversation_key != conversation_key:
                    raise Problem(409, "run_id_taken", "Another conversation has this runId. Give each run a new one.")
                connection.rollback()
                return None
            model = models.configured(connection, grant.workspace_id) if grant.origin.is_model else None
            if number > 1:
                store.require_idle(connection, conversation_key)
                progress.messages[0]["content"] = notices.with_news(connection, conversation_key, number, question)
            store.add(connection, grant, number, question, progress)
            # A history is read later, outside this write.
            return self._due.seize(connection, grant.workspace_id, key), Setting(
                model, []
            ) if model and number == 1 else None

        created = await self.once_idle(create)
        if created:
            run = Run(grant.run_id, created[0], grant, progress, conversation_key, traceparent(), self._journal.notify)
            self._spawn(self._begin(run, created[1]))
        return created is not None

    async def _begin(self, run: Run, setting: Setting | None) -> None:
        with self._journal.holding(run), span("run"):
            run.emit("RUN_STARTED", threadId=run.progress.thread_id, runId=run.id)
            await self._carry(run, setting)

    async def _resume(self, run: Run) -> None:
        await self._journal.commit(run, RunState.RUNNING, run.event("RUN_STARTED"))

    async def _carry(self, run: Run, setting: Setting | None) -> None:
        if run.lost:
            return
        # The work is a task of its own, so that cancelling it leaves this one to end the run in good order.
        work = run.work = asyncio.create_task(self._turns.advance(run, setting))
        await asyncio.wait([work])
        if work.cancelled():
            await self._end(run, run.interrupted)
        elif isinstance(error := work.exception(), Exception):
            await self._end(run, as_problem(error))
        elif work.result() is RunState.WAITING:
            await self._park(run)
        else:
            await self._journal.commit(run, RunState.DONE, run.event("RUN_FINISHED", outcome={"type": "success"}))

    async def _park(self, run: Run) -> None:
        waiting = calls.unanswered(run)
        expiry = {call.key: datetime.fromtimestamp(call.expires_at + 1, UTC) for call in waiting}
        interrupts = [
            {"id": call.card_id, "reason": "approval", "toolCallId": call.id, "expiresAt": expiry[call.key]}
            for call in waiting
        ]
        event = run.event("RUN_FINISHED", outcome={"type": "interrupt", "interrupts": interrupts})
        await self._journal.commit(run, RunState.WAITING, event, max(min(expiry.values()), now() + RETRY))

    async def _end(self, run: Run, problem: Problem | None) -> None:
        """End a run that did not finish: as failed given a problem, else as stopped."""
        if not run.began:
            run.emit("RUN_STARTED", threadId=run.progress.thread_id, runId=run.id)
        run.end_text()
        if run.writing:
            await asyncio.wait([run.writing])
        if problem and problem.code in TOO_MUCH and len(run.progress.messages) == 1:
            run.progress.messages.clear()  # Kept, the question would be refused again with every later one.
        if not run.lost:
            await asyncio.gather(*(calls.abandon(self._turns.toolbox, run, call) for call in calls.unanswered(run)))
            calls.file_results(run)
        if problem:
            event = dumps({"type": "RUN_ERROR", "message": problem.detail, "code": problem.code})
            await self._journal.commit(run, RunState.FAILED, event)
        else:
            await self._journal.commit(run, RunState.STOPPED, run.event("RUN_FINISHED", outcome={"type": "cancelled"}))

    async def _halt(self, run: Run) -> None:
        while not (run.work or run.ended.is_set()):  # A run that is just resuming has no work to cancel yet.
            await asyncio.sleep(0.01)
        if run.work:
            await cancel(run.work)
        await run.ended.wait()

    async def _stop(self, key: str) -> None:
        if held := self._journal.live.get(key):
            await self._halt(held)
        else:
            await self._ask_holder(key)

        def seize(connection: sa.Connection) -> Run | None:
            row = store.find(connection, key)
            if row is None or row.state not in UNFINISHED:
                return None
            job = self._due.seize(connection, row.workspace_id, key)
            if (run := self._load(connection, job)) is None:
                self._due.release(connection, job, None)
            return run

        if run := await self._db.write(seize):
            with self._journal.holding(run), span("stop", run.traceparent):
                if run.state is RunState.WAITING:
                    await self._withdraw(run)
                    await self._resume(run)
                await self._end(run, None)

    async def _ask_holder(self, key: str) -> None:
        """Its holder ends a run best, since it has the latest text. One that does not react is taken for dead."""
        running = (runs.c.key == key, runs.c.state == RunState.RUNNING)
        if await self._db.execute(runs.update().where(*running).values(stop_asked=True)):
            for _ in range(25 * CHECKPOINT_SECONDS):
                await asyncio.sleep(0.1)
                if await self._db.first(sa.select(runs.c.key).where(*running)) is None:
                    return

    async def _withdraw(self, run: Run) -> None:
        """A run whose cards cannot be withdrawn goes on waiting, so that it still hears what becomes of them."""
        try:
            for call in calls.unanswered(run):
                await self._turns.toolbox.collect(run, call, withdraw=True)
        except Problem as problem:
            if problem.status >= 500:
                await self._db.write(lambda connection: self._due.release(connection, run.job, now() + RETRY))
                raise Problem(503, problem.code, f"The waiting card could not be withdrawn. {problem.detail}") from None

    def _load(self, connection: sa.Connection, job: Job) -> Run | None:
        row = store.find(connection, job.key)
        if row is None or row.state not in UNFINISHED:
            return None
        progress, grant = Progress.load(row.progress), self._verifier.read_grant(row.grant)
        run = Run(row.id, job, grant, progress, row.conversation_key, row.traceparent, self._journal.notify)
        events = dict(store.numbered(store.batches(connection, [job.key])[job.key]))
        run.state, run.last_id = RunState(row.state), max(events, default=0)
        if run.state is RunState.RUNNING:
            run.last_id += ID_GAP
            run.began = bool(events)
            written = [
                e["delta"] for e in events.values() if "delta" in e and e.get("messageId", "") == progress.text_id
            ]
            if written:
                progress.messages.append({"role": "assistant", "content": "".join(written)})
        return run

    def _spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
