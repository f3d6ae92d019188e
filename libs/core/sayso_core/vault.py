"""Secrets at rest."""

import hashlib

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from sayso_core.problem import Problem


class Vault:
    def __init__(self, keys: str) -> None:
        """`keys` is a comma-separated list of Fernet keys: the first seals, and any of them opens."""
        self._fernet = MultiFernet(Fernet(key) for key in keys.split(","))

    def seal(self, secret: str) -> str:
        return self._fernet.encrypt(secret.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            raise Problem(409, "vault_key_changed", "A stored key can no longer be read. Enter it again.") from None


def fingerprint(secret: str) -> str:
    """Enough to tell two keys apart, with no character of either."""
    return "sha256:" + hashlib.sha256(secret.encode()).hexdigest()[:8]
