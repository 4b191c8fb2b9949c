"""Other tools' names for providers and their APIs, as the names of ours.

A signature goes back only to the provider that is named as its issuer, so nothing here is guessed from a model's name
or an API's shape alone: a gateway that speaks Anthropic's API is not Anthropic. An unknown name gives `None`, which is
nobody.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Who served the request: the spellings, and our provider for each API of theirs. The first is the usual one.
_VENDORS = {
    "anthropic": {"messages": "anthropic"},
    "openai openai-codex": {"responses": "openai-responses", "chat": "openai-chat"},
    "azure azure-openai azure-ai-openai az-ai-openai openai-azure": {"responses": "azure-responses", "chat": "azure"},
    "gemini google google-gla google-genai google-generative-ai google-gemini-cli gcp-gemini gcp-gen-ai": {
        "generate": "gemini",
        "interactions": "gemini-interactions",
    },
    "vertex vertexai vertex-ai google-vertex google-vertexai google-cloud gcp-vertex-ai": {
        "generate": "vertex",
        "messages": "anthropic-vertex",
    },
    "anthropic-vertex vertex-anthropic google-vertex-anthropic google-anthropic-vertex": {
        "messages": "anthropic-vertex"
    },
    "bedrock amazon-bedrock amazonbedrock aws-bedrock": {"converse": "bedrock", "messages": "anthropic-bedrock"},
    "anthropic-bedrock bedrock-anthropic": {"messages": "anthropic-bedrock"},
    "xai x-ai grok": {"chat": "xai", "responses": "xai-responses"},
    "openrouter": {"chat": "openrouter"},
    "deepseek": {"chat": "deepseek"},
    "groq": {"chat": "groq"},
    "mistral mistralai mistral-ai": {"chat": "mistral"},
    "kimi moonshot moonshotai": {"chat": "kimi"},
    "ollama": {"chat": "ollama"},
    "vllm hosted-vllm": {"chat": "vllm"},
    "llama-cpp llamacpp": {"chat": "llama-cpp"},
}
_SERVED = {spelling: apis for spellings, apis in _VENDORS.items() for spelling in spellings.split()}

# A word in the name of an API, such as "openai-completions" or "bedrock-converse-stream".
_API_WORDS = {
    "responses": "responses",
    "chat": "chat",
    "completions": "chat",
    "messages": "messages",
    "converse": "converse",
    "interactions": "interactions",
    "google": "generate",
}
_API_SUFFIX = re.compile(r"-(responses|chat|completions|messages|converse|interactions)$")
_CLOUDS = ("azure", "bedrock", "vertex")


class Author(NamedTuple):
    """Who wrote a reply."""

    provider: str | None
    model: str | None


def issuer_of(provider: str | None, *, api: str | None = None, model: str | None = None) -> str | None:
    """Our name for the provider that another tool calls `provider`, or `None` if it is none of ours.

    `api` is any name that says which of its APIs was used, such as "chat" or "openai-responses". It may also end
    `provider`, as in "openai.chat". `model` only tells Claude from Gemini on Vertex.
    """
    name = _plain(provider or "")
    if suffix := _API_SUFFIX.search(name):
        name, api = name[: suffix.start()], api or suffix[1]
    apis = _SERVED.get(name, {})
    used = next((_API_WORDS[word] for word in _plain(api or "").split("-") if word in _API_WORDS), None)
    if "vertex" in apis.values() and "claude" in (model or ""):
        used = "messages"
    elif used == "chat" and "generate" in apis:  # "google.vertex.chat" is a kind of model, and not OpenAI's API
        used = None
    return apis.get(used) if used else next(iter(apis.values()), None)


def issuer_by_ids(provider: str | None, ids: Iterable[str | None], model: str | None) -> str | None:
    """A framework has one name for both of OpenAI's APIs. The ids of a reply and its parts tell them apart."""
    has_items = any((each or "").startswith(("resp_", "rs_", "fc_", "cmp_")) for each in ids)
    api = "responses" if has_items else "chat"
    return issuer_of(provider, api=api, model=model) or issuer_of(provider, model=model)


def author_of(qualified_model: str | None, *, api: str | None = None) -> Author:
    """The two halves of "provider/model" or "provider/cloud/model". A name with no provider of ours stays whole."""
    provider, _, model = (qualified_model or "").partition("/")
    cloud, _, hosted = model.partition("/")
    if cloud in _CLOUDS and hosted and f"{provider}-{cloud}" in _SERVED:
        provider, model = f"{provider}-{cloud}", hosted
    if model and (issuer := issuer_of(provider, api=api, model=model)):
        return Author(issuer, model)
    return Author(None, qualified_model or None)


def _plain(name: str) -> str:
    return re.sub(r"[._ ]", "-", name.lower())
