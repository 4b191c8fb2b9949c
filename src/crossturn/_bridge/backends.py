"""Which connection answers for the model that a client asks for."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import TypeAlias

from crossturn._errors import InputError
from crossturn._model.errors import ProviderError
from crossturn._sending.connection import Connection

Routes: TypeAlias = Connection | Mapping[str, Connection] | Mapping[str | re.Pattern[str], Connection]


class Backends:
    def __init__(self, given: Routes) -> None:
        routes = list(given.items()) if isinstance(given, Mapping) else [("*", given)]
        if not routes:
            raise InputError("a bridge needs at least one connection")
        for pattern, connection in routes:
            if not isinstance(pattern, str | re.Pattern):
                raise InputError(f"a model's pattern is a string or a compiled expression, got {pattern!r:.80}")
            if not isinstance(connection, Connection):
                raise InputError(f"a bridge takes what `connect` returns, got {type(connection).__name__}")
        plain = [pattern for pattern, _ in routes if isinstance(pattern, str) and not set(pattern) & set("*?[")]
        self.names = list(dict.fromkeys([*plain, *(connection.model for _, connection in routes)]))
        self._routes = routes

    def pick(self, model: str | None) -> Connection:
        """The first whose pattern matches or, failing that, whose own model this is."""
        name = model or ""
        for pattern, connection in self._routes:
            if fnmatchcase(name, pattern) if isinstance(pattern, str) else pattern.search(name):
                return connection
        for _, connection in self._routes:
            if connection.model == name:
                return connection
        patterns = ", ".join(getattr(pattern, "pattern", str(pattern)) for pattern, _ in self._routes)
        raise ProviderError(f"the model {name!a:.100} was not found; the bridge has {patterns}", kind="not_found")
