from sayso_core.grants import Role, Scope

_VIEWER = frozenset({Scope.READ, Scope.CHAT})
# Risk keeps the workspace's switches and ceilings for admins, by the role in the grant.
_TRADER = _VIEWER | {Scope.PROPOSE, Scope.APPROVE, Scope.APPROVE_LIVE, Scope.CONTROL}
_ADMIN = _TRADER | {Scope.CONFIGURE}

ROLE_SCOPES = {Role.VIEWER: _VIEWER, Role.TRADER: _TRADER, Role.ADMIN: _ADMIN, Role.OWNER: _ADMIN}
