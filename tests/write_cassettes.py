"""Writes the cassettes that stand in for hosted providers. No provider was called for them.

uv run python -m tests.write_cassettes
"""

import base64

import httpx

import crossturn as ct
from crossturn._files.cassettes import VERSION
from crossturn.testing import Cassette, FakeProvider
from tests.support import CASSETTES, DATA, FORMATS, connection

SOURCE = "a script of neutral messages, sent through the provider's SDK"

WEATHER = ct.Tool("weather", "The weather in a city.", {"type": "object", "properties": {"city": {"type": "string"}}})
QUESTION = "Is it warmer in Paris or in Oslo?"
ANSWER = "Paris, by twelve degrees."
FORECASTS = {"Paris": "21 °C and sunny", "Oslo": "9 °C and raining"}
LOOP_SCRIPT = (
    ct.assistant("I will check both.", *(ct.ToolCall(f"call_{city}", "weather", {"city": city}) for city in FORECASTS)),
    ct.assistant(ANSWER),
)


def tool_loop(send):
    """The loop that every provider must pass unchanged."""
    messages = [ct.system("Be brief."), ct.user(QUESTION)]
    while (reply := send(messages, tools=[WEATHER])).tool_calls:
        messages += [reply, *(ct.tool_result(call, FORECASTS[call.arguments["city"]]) for call in reply.tool_calls)]
    return [*messages, reply]


FORECAST_URL, PICTURE = "https://weather.example/map?city=Oslo", b"\x89PNG\0"


def long_talk(model):
    """Its history is long enough to be written once."""
    messages = []
    for question in ("Here is the climate. " + "It often rains. " * 70, "And in winter?", QUESTION):
        messages.append(ct.user(question))
        messages.append(list(model.stream(messages))[-1].message if messages[2:] else model.send(messages))
    return messages


def write_golden():
    """Once for each version of the format, and never again."""
    fake = FakeProvider("Noted.", "It snows.", ANSWER)
    fake.router.get(FORECAST_URL).respond(content=PICTURE, headers={"content-type": "image/png"})
    with Cassette(DATA / f"v{VERSION}/cassette.json", record=fake, source=SOURCE):
        long_talk(connection("anthropic"))
        httpx.get(FORECAST_URL)


def _pdf(text):
    content = f"BT /F1 12 Tf 20 40 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 80]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    document, offsets = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        offsets += f"{len(document):010} 00000 n \n"
        document += f"{number} 0 obj\n{each}\nendobj\n"
    trailer = f"trailer<</Size 6/Root 1 0 R>>\nstartxref\n{len(document)}\n%%EOF\n"
    return f"{document}xref\n0 6\n0000000000 65535 f \n{offsets}{trailer}".encode()


def _claude(stop_reason, tokens, *content):
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
    return ct.decode_response(
        {
            "id": f"msg_written_{tokens[0]}",
            "content": content,
            "stop_reason": stop_reason,
            "usage": usage,
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-5",
            "stop_sequence": None,
        },
        "anthropic",
    )


def write_trip():
    opaque = base64.b64encode(b"written for this cassette, and not a real signature").decode()
    page = {"title": "Oslo city guide", "url": "https://example.com/oslo"}
    script = (
        _claude(
            "tool_use",
            (1650, 120),
            {
                "type": "thinking",
                "thinking": "The ticket is for Oslo. I need the sights and the weather.",
                "signature": opaque,
            },
            {
                "type": "server_tool_use",
                "id": "srvtoolu_1",
                "name": "web_search",
                "input": {"query": "Oslo indoor sights"},
            },
            {
                "type": "web_search_tool_result",
                "tool_use_id": "srvtoolu_1",
                "content": [{"type": "web_search_result", **page, "encrypted_content": opaque}],
            },
            {"type": "text", "text": "You land in Oslo, where "},
            {
                "type": "text",
                "text": "the museums are open on Sundays.",
                "citations": [
                    {
                        "type": "web_search_result_location",
                        **page,
                        "cited_text": "Open on Sundays",
                        "encrypted_index": opaque,
                    }
                ],
            },
            {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {"city": "Oslo"}},
        ),
        _claude(
            "end_turn", (1810, 18), {"type": "text", "text": "It will rain, so pack a coat and plan for the museums."}
        ),
    )
    ticket = ct.file(_pdf("Ticket: Paris to Oslo, Sunday 09:40"), mime_type="application/pdf", name="ticket.pdf")
    messages = [ct.system("You are a travel assistant."), ct.user(ticket, "What should I plan for this trip?")]
    settings, model = {"tools": [WEATHER, ct.ServerTool("web_search")], "thinking": 2048}, connection("anthropic")
    with Cassette(CASSETTES / "trip.json", record=FakeProvider(*script), source=SOURCE):
        reply = model.send(messages, **settings)
        model.send([*messages, reply, ct.tool_result(reply.tool_calls[0], FORECASTS["Oslo"])], **settings)


if __name__ == "__main__":
    for provider in FORMATS:
        with Cassette(CASSETTES / f"tool-loop.{provider}.json", record=FakeProvider(*LOOP_SCRIPT), source=SOURCE):
            tool_loop(connection(provider).send)
    write_trip()
    if not (DATA / f"v{VERSION}/cassette.json").exists():
        write_golden()
