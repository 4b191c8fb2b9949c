"""Each official SDK's ordinary call, as a judge of the replies and streams that we write."""

from tests.support import MODELS, client


def ask(provider, streamed):
    """The SDK's ordinary call: its reply object, or its own stream's events and what it accumulates of them."""
    sdk, settings = client(provider), {"model": MODELS[provider]}
    said = {"messages": [{"role": "user", "content": "Hi"}]}
    if provider == "bedrock":
        settings = {"modelId": "m", "messages": [{"role": "user", "content": [{"text": "Hi"}]}]}
        return (list(sdk.converse_stream(**settings)["stream"]), None) if streamed else sdk.converse(**settings)
    if provider == "gemini":
        settings["contents"] = "Hi"
        return (
            (list(sdk.models.generate_content_stream(**settings)), None)
            if streamed
            else sdk.models.generate_content(**settings)
        )
    if provider == "gemini-interactions":
        return (
            (list(sdk.interactions.create(**settings, input="Hi", stream=True)), None)
            if streamed
            else sdk.interactions.create(**settings, input="Hi")
        )
    if provider == "anthropic":
        api, settings, final = sdk.messages, settings | said | {"max_tokens": 9}, "get_final_message"
    elif provider == "openai-chat":
        api, settings, final = sdk.chat.completions, settings | said, "get_final_completion"
    else:
        api, settings, final = sdk.responses, settings | {"input": "Hi"}, "get_final_response"
    if streamed and provider == "openai-chat":
        settings["stream_options"] = {"include_usage": True}
    if not streamed:
        return api.create(**settings)
    with api.stream(**settings) as stream:
        return list(api.create(**settings, stream=True)), getattr(stream, final)()
