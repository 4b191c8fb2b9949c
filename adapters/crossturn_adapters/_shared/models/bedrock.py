"""The families on Bedrock's Converse, apart from Claude. The adapter turns a row's `inputs` into media rules."""

from crossturn_adapters._shared.models.table import LITELLM, PEERS, PYDANTIC_AI, RECORDINGS, Row, Rules, Source, Table

_CACHING = Source("AWS", "https://docs.aws.amazon.com/bedrock/latest/userguide/prompt-caching.html")

_LEVELS = ("low", "medium", "high")

_PLAIN: Rules = {
    "inputs": {"document": ("user",)},
    "efforts": (),
    "budgets": None,
    "supports_response_schema": False,
    "supports_strict_tools": False,
}
_SEES: Rules = {"inputs": {"image": ("user",), "document": ("user",)}}
_NOVA = _PLAIN | {
    "inputs": {"image": ("user", "tool"), "document": ("user",), "video": ("user",)},
    "top_k_key": "inferenceConfig",
    "max_cache_markers": 4,
    "caches_unasked": False,
    "caches_for_an_hour": False,
    "caches_tools": False,
    "max_output_tokens": 10_000,
}
_NOVA_2 = _NOVA | {
    "efforts": ("none", *_LEVELS),
    "thinks_by_default": False,
    "thinking_key": "reasoningConfig",
    "supports_strict_tools": True,
    "max_output_tokens": 64_000,
}
_LLAMA = _PLAIN | {"supports_forced_tool_choice": False}
# "This model doesn't support the stopSequences field"
_OPEN = _PLAIN | {"supports_stop": False, "supports_response_schema": True, "supports_strict_tools": True}
_REASONS = _OPEN | {"efforts": _LEVELS, "thinking_key": "reasoning_effort"}
_QWEN = _OPEN | {"efforts": ("none", *_LEVELS), "thinking_key": "reasoning_config", "thinks_by_default": False}
# No source says how these are asked to think, so they are asked only as their own request did.
_UNASKED = _OPEN | {"efforts": ("none", *_LEVELS), "own_options": {"thinking", "top_k"}}
_CLOSED = _PLAIN | {
    "inputs": {"image": ("user",)},
    "efforts": (*_LEVELS, "xhigh"),
    "thinking_key": "reasoning",
    "thinks_by_default": True,
    "supports_sampling": False,
    "supports_stop": False,
}

MODELS = Table(
    Row("amazon.nova-2-lite amazon.nova-2", _NOVA_2, (RECORDINGS, _CACHING, *PEERS)),
    Row("amazon.nova-premier amazon.nova-pro amazon.nova-lite", _NOVA, (RECORDINGS, _CACHING, *PEERS)),
    Row("amazon.nova-micro", _NOVA | {"inputs": _PLAIN["inputs"]}, (RECORDINGS, _CACHING, *PEERS)),
    Row("amazon.nova", _NOVA_2, like="amazon.nova-2-lite"),
    Row("amazon.ergo", _PLAIN | _SEES | {"supports_response_schema": True}, (PYDANTIC_AI,)),
    Row("amazon.titan cohere ai21 writer", _PLAIN, (RECORDINGS, PYDANTIC_AI)),
    Row(
        "meta meta.llama3-2-11b meta.llama3-2-90b",
        _LLAMA | {"inputs": dict.fromkeys(("image", "document"), ("user", "tool"))},
        (PYDANTIC_AI,),
    ),
    Row("meta.llama3 meta.llama3-1 meta.llama3-2 meta.llama3-3", _LLAMA, PEERS),
    Row("mistral.mistral-large-3 mistral.ministral-3 mistral.magistral", _OPEN | _SEES, (PYDANTIC_AI,)),
    Row("mistral.voxtral", _OPEN | {"inputs": {"audio": ("user",)}}, PEERS),
    Row("mistral.devstral", _PLAIN | {"supports_stop": False}, (PYDANTIC_AI,)),
    Row("mistral.pixtral", _PLAIN | {"inputs": {"image": ("user",), "document": ("user", "tool")}}, (PYDANTIC_AI,)),
    Row("mistral", _PLAIN, (PYDANTIC_AI,)),
    Row("deepseek.r1", _PLAIN | {"thinks_by_default": True}, (RECORDINGS, PYDANTIC_AI)),
    Row("deepseek", _REASONS, (PYDANTIC_AI,), like="zai"),
    Row("qwen.qwen3-vl", _QWEN | {"inputs": {"image": ("user",)}}, (PYDANTIC_AI,)),
    Row("qwen", _QWEN, (RECORDINGS, PYDANTIC_AI)),
    Row("zai.glm-5.3", _REASONS | {"efforts": (*_LEVELS, "xhigh", "max"), "thinks_by_default": True}, (PYDANTIC_AI,)),
    Row("zai", _REASONS, (RECORDINGS, PYDANTIC_AI)),
    Row("openai.gpt-oss", _REASONS | {"thinks_by_default": True}, (RECORDINGS, PYDANTIC_AI), like="zai"),
    Row(
        "openai.gpt-5.6 openai.gpt-6-sol openai.gpt-6-luna openai.gpt-6.1-terra",
        _CLOSED | {"efforts": ("none", *_LEVELS, "xhigh", "max")},
        PEERS,
    ),
    Row("openai", _CLOSED | {"efforts": (*_LEVELS, "xhigh", "max")}, PEERS),
    Row("xai", _CLOSED, (PYDANTIC_AI,)),
    Row("google", _OPEN | _SEES, (RECORDINGS, PYDANTIC_AI)),
    Row("moonshot moonshotai nvidia", _UNASKED | _SEES, (PYDANTIC_AI, LITELLM)),
    Row("minimax", _UNASKED, (RECORDINGS, PYDANTIC_AI)),
)

UNKNOWN_MAKER: Rules = {key: _UNASKED[key] for key in ("efforts", "budgets", "own_options")}
