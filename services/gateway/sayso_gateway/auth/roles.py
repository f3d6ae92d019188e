from sayso_core.grants import Role, Scope

_VIEWER = frozenset({Scope.READ, Scope.CHAT})
_TRADER = _VIEWER | {Scope.PROPOSE, Scope.APPROVE, Scope.APPROVE_LIVE}

ROLE_SCOPES = {Role.VIEWER: _VIEWER, Role.TRADER: _TRADER, Role.ADMIN: frozenset(Scope), Role.OWNER: frozenset(Scope)}
