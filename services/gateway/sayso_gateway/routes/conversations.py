from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import AwareDatetime

from sayso_core.grants import Scope
from sayso_core.wire import build
from sayso_gateway.auth.caller import Who
from sayso_gateway.http import Id, Json
from sayso_proto import conversations_pb2 as pb

router = APIRouter(prefix="/conversations", tags=["Conversations"])

Limit = Annotated[int, Query(ge=1, le=200)]


@router.get("")
async def list_conversations(who: Who, limit: Limit = 50, before: AwareDatetime | None = None) -> Response:
    agent, request = who.gateway.agent, build(pb.ConversationsRequest, limit=limit, before=before)
    return Json(await agent.call(agent.conversations.ListConversations, request, who.grant(Scope.READ)))


@router.get("/{thread_id}")
async def get_conversation(
    who: Who, thread_id: Id, limit: Limit = 30, before: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Response:
    agent, request = who.gateway.agent, pb.ConversationRequest(id=thread_id, limit=limit, before=before)
    return Json(await agent.call(agent.conversations.GetConversation, request, who.grant(Scope.READ)))


@router.delete("/{thread_id}", status_code=204)
async def delete_conversation(who: Who, thread_id: Id) -> None:
    agent = who.gateway.agent
    await agent.call(
        agent.conversations.DeleteConversation, pb.ConversationRequest(id=thread_id), who.grant(Scope.CHAT)
    )
