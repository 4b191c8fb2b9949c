"""Finds providers: those registered in this process, then those in the `crossturn.providers` entry points."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from crossturn._errors import InputError, unknown_name
from crossturn._wire.endpoint import Route
from crossturn._wire.provider import Provider

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ProviderLike: TypeAlias = str | Provider

_GROUP = "crossturn.providers"
_loaded: dict[str, Provider] = {}


@cache
def plug_ins(group: str) -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=group)}


def register(provider: Provider) -> Provider:
    """Make a provider available by its name, in place of any other of that name."""
    if not isinstance(provider, Provider):
        raise InputError(f"expected a Provider, got {type(provider).__name__}")
    _loaded[provider.name] = provider
    formats.cache_clear()
    return provider


def providers() -> list[str]:
    """The names of all providers."""
    return sorted({*_loaded, *plug_ins(_GROUP)})


def get_provider(provider: ProviderLike) -> Provider:
    """The provider of that name. `name@host` is the same rules at another host, and so another issuer."""
    if isinstance(provider, str):
        if provider in _loaded:
            return _loaded[provider]
        if point := plug_ins(_GROUP).get(provider):
            return _loaded.setdefault(provider, point.load())
        if "@" in provider:
            name, _, host = provider.partition("@")
            return get_provider(name).at(host)
    elif isinstance(provider, Provider):
        return provider
    raise unknown_name("provider", provider, providers())


def issuer_named(name: str) -> Provider | None:
    """The provider that a stored value names. A derived one need not be registered in this process."""
    return get_provider(name) if name.partition("@")[0] in providers() else None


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
    best = max(candidates, key=lambda each: (each.endpoint.lives_at(host), each.endpoint.priority), default=None)
    return best and best.at(host)


def route(url: str) -> tuple[Provider, Route] | None:
    """The provider that a request to `url` is for, if any."""
    path = url.partition("?")[0].rstrip("/")
    provider = best_at(url, (each for each in all_providers() if each.endpoint.route(path) is not None))
    return (provider, provider.endpoint.route(path) or Route()) if provider else None
