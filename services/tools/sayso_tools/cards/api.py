import asyncio

from sayso_core.db import Database, Row
from sayso_core.grants import Grant, Verifier
from sayso_core.problem import Problem
from sayso_proto import tools_pb2 as pb
from sayso_proto.common_pb2 import Empty, Json
from sayso_tools.cards import store
from sayso_tools.dispatch import Dispatcher


class Cards:
    def __init__(self, db: Database, dispatcher: Dispatcher, verifier: Verifier) -> None:
        self._db = db
        self._dispatcher = dispatcher
        self._verifier = verifier

    async def ListWaitingCards(self, grant: Grant, _: Empty) -> pb.CardList:
        return pb.CardList(cards=map(_message, await store.waiting(self._db, grant)))

    async def GetCard(self, grant: Grant, request: pb.CardRequest) -> pb.Card:
        return _message(await store.by_id(self._db, grant, request.card_id))

    async def ApproveCard(self, grant: Grant, request: pb.CardApproval) -> pb.Card:
        card = await store.by_id(self._db, grant, request.card_id)
        self._verifier.approval(request.approval, grant, card.id, store.digest(card))
        if await store.claim(self._db, card):
            return _message(await store.settle(self._db, card, "approved", "approved", await self._run(grant, card)))
        while (card := await store.by_id(self._db, grant, card.id)).answer is None:
            await asyncio.sleep(0.05)  # Another caller is making the call.
        return _message(card)

    async def RejectCard(self, grant: Grant, request: pb.CardRequest) -> pb.Card:
        card = await store.by_id(self._db, grant, request.card_id)
        return _message(await store.close(self._db, card, "rejected"))

    async def _run(self, grant: Grant, card: Row) -> pb.ToolAnswer:
        try:
            return await self._dispatcher.call(
                grant, pb.ToolCall(name=card.tool, arguments=card.arguments), approved=True
            )
        except Problem as problem:
            return pb.ToolAnswer(status="refused", code=problem.code, text=problem.detail)


def _message(card: Row) -> pb.Card:
    answer = None if card.answer is None else store.answer(card)
    return pb.Card(
        id=card.id,
        state=card.state,
        digest=store.digest(card),
        summary=f"Allow a call of {card.tool}",
        outcome="" if answer is None else "Allowed, and done." if answer.status == "done" else answer.text,
        tool=card.tool,
        arguments=Json(text=card.arguments.encode()),
        created_at=card.created_at,
        expires_at=card.expires_at,
        answer=answer,
        run_id=card.run_id,
        traceparent=card.traceparent,
    )
