"""Turns any exception into the problem that a caller is told."""

from decimal import DecimalException

import sqlalchemy.exc
from pydantic import ValidationError

from sayso_core.problem import Problem, explain, invalid
from sayso_core.telemetry import log


def as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case ValidationError():
            return explain(error)
        case sqlalchemy.exc.DataError() | UnicodeEncodeError() | OverflowError() | DecimalException():
            return invalid("A value is out of range, or holds a NUL or half a character. Correct it and try again.")
    log.error("unexpected failure", exc_info=(type(error), error, error.__traceback__))
    if isinstance(error, sqlalchemy.exc.OperationalError):
        return Problem(503, "database_unavailable", "The database did not answer. Try again in a moment.")
    return Problem(500, "internal", "Sayso hit a fault of its own. Try again; the service's log has the details.")
