"""A provider's failure, in words that say what to do and that never hold the key."""

import re
from urllib.parse import quote

from sayso_agent.llm.providers import Endpoint
from sayso_core.outbound import REFUSED
from sayso_core.problem import Problem

_ADVICE = {
    400: (
        "model_rejected",
        "The provider rejected the request. The model must support tools, and the conversation must fit its context.",
    ),
    401: ("model_key", "The provider did not accept the key. Enter a valid one under Settings → Models."),
    402: ("model_credit", "The provider's account has no credit."),
    403: ("model_key", "The key may not use this model. Check it under Settings → Models."),
    404: ("model_not_found", "The provider has no such model at that address. Check the name and the base URL."),
    429: ("model_rate_limit", "The provider's rate limit or quota is used up. Try again later."),
}
_OTHER = ("model_failed", "The provider failed. Try again in a moment.")
_LIBRARY_PREFIX = re.compile(r"^(litellm\.\w+: |\w+(Error|Exception)( - |: ))+")


def refused(endpoint: Endpoint, status: int, said: str) -> Problem:
    code, advice = _ADVICE.get(status, _OTHER)
    if endpoint.key:
        said = said.replace(endpoint.key, "[key]").replace(quote(endpoint.key, safe=""), "[key]")
    said = " ".join(_LIBRARY_PREFIX.sub("", said).replace("\0", "").split())[:300]
    return Problem(503, code, f"{advice} It said: {said}" if said else advice)


def unreachable(endpoint: Endpoint, cause: BaseException) -> Problem:
    where = endpoint.base_url or endpoint.provider.name
    if REFUSED in str(cause):
        return Problem(503, "address_refused", f"{REFUSED}: {where}. Use another, or ask the operator to list it.")
    detail = f"Could not get an answer from {where}. Check that it is running and that the address is right."
    return Problem(503, "model_unreachable", detail)


def cut_off() -> Problem:
    return Problem(503, "model_cut_off", "The model's reply broke off before its end. Ask again.")


def not_a_model(endpoint: Endpoint) -> Problem:
    where = endpoint.base_url or endpoint.provider.name
    return Problem(503, "model_garbled", f"{where} did not answer like a model. Check the base URL; most end in /v1.")
