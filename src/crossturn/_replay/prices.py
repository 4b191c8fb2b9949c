"""List prices, from the data that comes with genai-prices. Nothing is fetched."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import ModuleType

from crossturn._errors import InputError
from crossturn._model.message import Message, Usage
from crossturn._wire.provider import Provider
from crossturn._wire.registry import get_provider


@cache
def price_list() -> ModuleType | None:
    """`None` without the `prices` extra."""
    try:
        import genai_prices
    except ImportError:
        return None
    return genai_prices


def counted(message: Message | None) -> Usage | None:
    """A message's tokens. A server that does not count them reports zeros."""
    usage = message.usage if message else None
    return usage if usage and (usage.input_tokens or usage.output_tokens) else None


def cost_of(usage: Usage | None, model: str | None, provider: Provider | None, url: str | None = None) -> float | None:
    """In US dollars, or `None` if it is unknown."""
    prices = price_list()
    if prices is None or usage is None or not model:
        return None
    names = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    for seller in _sellers(provider, url):
        with suppress(LookupError, ValueError):  # no such seller or model; counts that contradict each other
            tokens = prices.Usage(**{name: getattr(usage, name) for name in names})
            # A model that is listed without a price comes to 0.
            return float(prices.calc_price(tokens, model, **seller).total_price) or None
    return None


def recorded_cost(message: Message) -> float | None:
    name, _, host = (message.provider or "").partition("@")
    provider = None
    with suppress(InputError):  # a transcript may name no provider, or one that is not installed
        provider = get_provider(name)
    return cost_of(counted(message), message.model, provider, host and f"https://{host}")


def _sellers(provider: Provider | None, url: str | None) -> Iterator[dict[str, str]]:
    """Ways to find who sells the model, the surest first. A server that has no host of its own has no prices."""
    if url:
        yield {"provider_api_url": url}
    if provider is None:
        yield {}  # the model's maker
    elif hosts := provider.endpoint.hosts:
        yield {"provider_api_url": f"https://{hosts[0]}"}
        # Where a name has a maker and a cloud, the cloud is last, and it is the cloud that sells.
        yield from ({"provider_id": word} for word in reversed(provider.name.partition("@")[0].split("-")))
