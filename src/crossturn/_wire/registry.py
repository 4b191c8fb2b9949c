"""Finds providers: those registered in this process, then those in the `crossturn.providers` entry points."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from crossturn._errors import InputError, unknown_name
from crossturn._wire.provider import Provider, Route

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ProviderLike: TypeAlias = str | Provider

_loaded: dict[str, Provider] = {}


@cache
def _entry_points() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="crossturn.providers")}


def register(provider: Provider) -> Provider:
    """Make a provider available by its name, in place of any other of that name."""
    if not isinstance(provider, Provider):
        raise InputError(f"expected a Provider, got {type(provider).__name__}")
    _loaded[provider.name] = provider
    formats.cache_clear()
    return provider


def providers() -> list[str]:
    """The names of all providers."""
    return sorted({*_loaded, *_entry_points()})


def get_provider(provider: ProviderLike) -> Provider:
    """The provider of that name. `name@host` is the same rules at another host, and so another issuer."""
    if not isinstance(provider, str):
        if isinstance(provider, Provider):
            return provider
    elif found := _loaded.get(provider):
        return found
    elif point := _entry_points().get(provider):
        return _loaded.setdefault(provider, point.load())
    elif "@" in provider:
        name, _, host = provider.partition("@")
        return get_provider(name).at(host)
    raise unknown_name("provider", provider, providers())


def all_providers() -> list[Provider]:
    return [get_provider(name) for name in providers()]


@cache
def formats() -> list[Provider]:
    """One provider for each wire format."""
    return [provider for provider in all_providers() if provider.name == provider.format]


def host_of(url: str) -> str:
    """A URL's host and port, without any credentials."""
    return url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2].lower().removesuffix(":443")


def best_at(url: str, candidates: Iterable[Provider]) -> Provider | None:
    host = host_of(url)
    best = max(candidates, key=lambda each: (each.lives_at(host), each.priority), default=None)
    return best and best.at(host)


def route(url: str) -> tuple[Provider, Route] | None:
    """The provider that a request to `url` is for, if any."""
    path = url.partition("?")[0].rstrip("/")
    provider = best_at(url, (each for each in all_providers() if each.route(path) is not None))
    return (provider, provider.route(path) or Route()) if provider else None
