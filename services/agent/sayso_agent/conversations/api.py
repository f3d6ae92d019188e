from collections.abc import Iterable
from datetime import UTC
from typing import Any

import sqlalchemy as sa

from sayso_agent.conversations import notices
from sayso_agent.runs import store
from sayso_agent.runs.journal import Journal
from sayso_agent.runs.runner import Runner
from sayso_agent.tables import conversations, runs
from sayso_core.db import Database, Row
from sayso_core.grants import Grant
from sayso_core.problem import not_found
from sayso_core.runs import owned_key
from sayso_core.wire import build, document
from sayso_proto import conversations_pb2 as pb
from sayso_proto.common_pb2 import Empty


class Conversations:
    def __init__(self, db: Database, journal: Journal, runner: Runner) -> None:
        self._db = db
        self._journal = journal
        self._runner = runner

    async def ListConversations(self, grant: Grant, request: pb.ConversationsRequest) -> pb.ConversationList:
        c = conversations.c
        query = sa.select(c.id, c.title, c.updated_at).filter_by(workspace_id=grant.workspace_id, user_id=grant.user_id)
        if request.HasField("before"):
            query = query.where(c.updated_at < request.before.ToDatetime(UTC))
        rows = await self._db.all(query.order_by(c.updated_at.desc()).limit(request.limit + 1))
        heads = [row._mapping for row in rows[: request.limit]]
        return build(pb.ConversationList, conversations=heads, more=len(rows) > request.limit)

    async def GetConversation(self, grant: Grant, request: pb.ConversationRequest) -> pb.Conversation:
        key, c = owned_key(grant, request.id), runs.c
        query = sa.select(c.key, c.id, c.number, c.question, c.state, c.created_at).filter_by(conversation_key=key)
        if request.before:
            query = query.where(c.number < request.before)
        title = await self._db.read(lambda connection: _title(connection, key))
        found = await self._db.all(query.order_by(c.number.desc()).limit(request.limit + 1))
        rows = found[: request.limit][::-1]
        unsaved = {row.key: self._journal.unsaved(row.key) for row in rows}
        stored = await self._db.read(lambda connection: store.batches(connection, unsaved))
        news = await self._db.read(lambda connection: notices.by_turn(connection, key, rows[0].number if rows else 0))
        turns = [_turn(row, [*stored[row.key], *unsaved[row.key]], news[row.number]) for row in rows]
        return pb.Conversation(id=request.id, title=title, turns=turns, more=len(found) > request.limit)

    async def DeleteConversation(self, grant: Grant, request: pb.ConversationRequest) -> Empty:
        key = owned_key(grant, request.id)

        def delete(connection: sa.Connection) -> None:
            _title(connection, key, lock=True)
            store.require_idle(connection, key)
            connection.execute(conversations.delete().filter_by(key=key))

        await self._runner.once_idle(delete)
        return Empty()


def _title(connection: sa.Connection, key: str, *, lock: bool = False) -> str:
    query = sa.select(conversations.c.title).filter_by(key=key)
    title: str | None = connection.scalar(query.with_for_update() if lock else query)
    if title is None:
        raise not_found("conversation")
    return title


def _turn(row: Row, batches: Iterable[pb.Events], news: list[pb.Notice]) -> pb.Turn:
    events: list[dict[str, Any]] = []
    last_id = 0
    for event_id, event in store.numbered(batches):
        last_id = event_id
        if events and event["type"] == events[-1]["type"] == "TEXT_MESSAGE_CONTENT":
            events[-1]["delta"] += event["delta"]
        else:
            events.append(event)
    about = {"number": row.number, "question": row.question, "state": row.state, "created_at": row.created_at}
    return pb.Turn(run_id=row.id, events=document(events), last_event_id=last_id, notices=news, **about)
