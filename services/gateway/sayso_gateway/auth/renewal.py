from sayso_core.grants import Grant
from sayso_core.problem import Problem
from sayso_gateway.auth import credentials
from sayso_gateway.auth.roles import ROLE_SCOPES
from sayso_gateway.gateway import Gateway
from sayso_proto.common_pb2 import Empty
from sayso_proto.gateway_pb2 import RenewedGrant


class Grants:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def RenewGrant(self, grant: Grant, _: Empty) -> RenewedGrant:
        role = await self._gateway.db.read(lambda c: credentials.role_of(c, grant.workspace_id, grant.user_id))
        if role is None:
            raise Problem(403, "not_a_member", "You are no longer a member of this workspace.")
        return RenewedGrant(token=self._gateway.signer.renew(grant, role, ROLE_SCOPES[role]).token)
