import pytest

import crossturn as ct
from crossturn_adapters.sources._shared.issuers import _SERVED, author_of, issuer_of


@pytest.mark.parametrize(
    ("provider", "api", "model", "ours"),
    [
        ("anthropic", "anthropic-messages", None, "anthropic"),
        ("google-gla", None, None, "gemini"),
        ("google_genai", None, None, "gemini"),
        ("google.generative-ai", None, None, "gemini"),
        ("google.vertex.chat", None, None, "vertex"),
        ("gcp.vertex_ai", None, "claude-sonnet-4-5", "anthropic-vertex"),
        ("openai", None, None, "openai-responses"),
        ("openai", "openai-completions", None, "openai-chat"),
        ("openai.chat", None, None, "openai-chat"),
        ("azure-openai-responses", None, None, "azure-responses"),
        ("amazon-bedrock", "bedrock-converse-stream", "anthropic.claude-sonnet-4-5", "bedrock"),
        ("bedrock_converse", None, None, "bedrock"),
        ("openrouter", "openai-completions", "anthropic/claude-sonnet-4.5", "openrouter"),
        ("openrouter", "anthropic-messages", None, None),
        ("github-copilot", "anthropic-messages", "claude-sonnet-4-5", None),
        ("anthropic-proxy", None, None, None),
        (None, "openai-responses", "gpt-5", None),
    ],
)
def test_issuer(provider, api, model, ours):
    assert issuer_of(provider, api=api, model=model) == ours


@pytest.mark.parametrize(
    ("name", "author"),
    [
        ("anthropic/claude-sonnet-4-5", ("anthropic", "claude-sonnet-4-5")),
        ("anthropic/bedrock/anthropic.claude-v2", ("anthropic-bedrock", "anthropic.claude-v2")),
        ("openai/azure/gpt-5", ("azure-responses", "gpt-5")),
        ("google/vertex/gemini-2.5-pro", ("vertex", "gemini-2.5-pro")),
        ("openrouter/anthropic/claude-sonnet-4.5", ("openrouter", "anthropic/claude-sonnet-4.5")),
        ("Qwen/Qwen3-8B", (None, "Qwen/Qwen3-8B")),
        ("deepseek", (None, "deepseek")),
        (None, (None, None)),
    ],
)
def test_author(name, author):
    assert author_of(name) == author


def test_every_issuer_is_a_provider():
    assert {name for apis in _SERVED.values() for name in apis.values()} <= set(ct.providers())
