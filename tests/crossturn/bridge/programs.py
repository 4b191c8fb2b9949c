"""Programs written for one SDK each, as its own manual would have them. `ask` adds a turn, running any calls."""

import json

from google.genai import types

from tests.support import LOOK, MODELS, client

CLIENTS = ["anthropic", "openai-chat", "openai-responses", "gemini", "gemini-interactions"]
CLIENT_KEY = "dummy-key-of-the-client"


def sdk(provider, bridge=None, asynchronous=False, url=None, **options):
    if provider.startswith("gemini"):
        ways = (
            {"httpx_client": bridge.http_client(), "httpx_async_client": bridge.async_http_client()} if bridge else {}
        )
        once = {"retry_options": {"attempts": 1, "initial_delay": 0.001}}
        options = {"http_options": ways | once | {"base_url": url}, **options}
    elif bridge:
        options["http_client"] = bridge.async_http_client() if asynchronous else bridge.http_client()
    else:
        options["base_url"] = url if provider == "anthropic" else f"{url}/v1"
    return client(provider, asynchronous, **{"api_key": CLIENT_KEY} | options)


class Program:
    def __init__(self, client, streamed=False):
        self.client, self.streamed, self.history, self.thoughts = client, streamed, [], []

    def ask(self, question):
        self.say(question)
        while (answer := self.step()) is None:
            pass
        return answer

    def say(self, text):
        self.history.append({"role": "user", "content": text})


class Messages(Program):
    def step(self):
        tools = [{"name": LOOK.name, "input_schema": LOOK.parameters}]
        settings = {"model": MODELS["anthropic"], "max_tokens": 2000, "messages": self.history, "tools": tools}
        if self.streamed:
            with self.client.messages.stream(**settings) as stream:
                reply = stream.get_final_message()
        else:
            reply = self.client.messages.create(**settings)
        self.history.append({"role": "assistant", "content": reply.content})
        self.thoughts += [block.thinking for block in reply.content if block.type == "thinking"]
        if reply.stop_reason != "tool_use":
            return reply.content[-1].text
        calls = [block for block in reply.content if block.type == "tool_use"]
        self.say([{"type": "tool_result", "tool_use_id": call.id, "content": look(**call.input)} for call in calls])


class Chat(Program):
    """It keeps only text and calls, and respells the arguments."""

    def step(self):
        tools = [{"type": "function", "function": {"name": LOOK.name, "parameters": LOOK.parameters}}]
        settings = {"model": "gpt-5", "messages": self.history, "tools": tools}
        if self.streamed:
            with self.client.chat.completions.stream(**settings) as stream:
                reply = stream.get_final_completion().choices[0].message
        else:
            reply = self.client.chat.completions.create(**settings).choices[0].message
        self.thoughts.append(reply.reasoning_content)
        self.history.append(turn := {"role": "assistant", "content": reply.content})
        for call in reply.tool_calls or []:
            arguments = json.loads(call.function.arguments)
            function = {"name": call.function.name, "arguments": json.dumps(arguments, indent=1, sort_keys=True)}
            turn.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": function})
            self.history.append({"role": "tool", "tool_call_id": call.id, "content": look(**arguments)})
        return None if reply.tool_calls else reply.content


class Responses(Program):
    def step(self):
        tools = [{"type": "function", "name": LOOK.name, "parameters": LOOK.parameters, "strict": False}]
        settings = {"model": "gpt-5", "input": self.history, "tools": tools}
        if self.streamed:
            with self.client.responses.stream(**settings) as stream:
                self.thoughts += [each.delta for each in stream if each.type == "response.reasoning_summary_text.delta"]
                reply = stream.get_final_response()
        else:
            reply = self.client.responses.create(**settings)
            self.thoughts += [item.summary[0].text for item in reply.output if item.type == "reasoning"]
        self.history += reply.output
        calls = [item for item in reply.output if item.type == "function_call"]
        for call in calls:
            output = look(**json.loads(call.arguments))
            self.history.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
        return None if calls else reply.output_text


class Contents(Program):
    """Streamed, each chunk is a turn of its own, as in the SDK's chats."""

    def say(self, text):
        self.history.append(types.UserContent(text))

    def step(self):
        tools = [{"function_declarations": [{"name": LOOK.name, "parameters_json_schema": LOOK.parameters}]}]
        settings = {"model": MODELS["gemini"], "contents": self.history, "config": {"tools": tools}}
        models = self.client.models
        chunks = (
            list(models.generate_content_stream(**settings)) if self.streamed else [models.generate_content(**settings)]
        )
        self.history += [chunk.candidates[0].content for chunk in chunks]
        parts = [part for chunk in chunks for part in chunk.parts]
        self.thoughts += [part.text for part in parts if part.thought and part.text]
        if not (calls := [part.function_call for part in parts if part.function_call]):
            return "".join(part.text for part in parts if not part.thought)
        self.say(
            [
                types.Part.from_function_response(name=each.name, response={"output": look(**each.args)})
                for each in calls
            ]
        )


class Interactions(Program):
    """It leaves the history to the server."""

    previous = None

    def say(self, text):
        self.history = text

    def step(self):
        tools = [{"type": "function", "name": LOOK.name, "parameters": LOOK.parameters}]
        settings = {"model": MODELS["gemini"], "input": self.history, "tools": tools}
        settings |= {"previous_interaction_id": self.previous} if self.previous else {}
        if self.streamed:
            steps = self.folded(
                [each.model_dump() for each in self.client.interactions.create(**settings, stream=True)]
            )
        else:
            reply = self.client.interactions.create(**settings)
            self.previous, steps = reply.id, [step.model_dump() for step in reply.steps]
        self.thoughts += [step["summary"][0]["text"] for step in steps if step["type"] == "thought"]
        self.history = [
            {"type": "function_result", "call_id": step["id"], "name": "look", "result": look(**step["arguments"])}
            for step in steps
            if step["type"] == "function_call"
        ]
        return None if self.history else steps[-1]["content"][0]["text"]

    def folded(self, events):
        self.previous = events[0]["interaction"]["id"]
        steps = [event["step"] for event in events if event["event_type"] == "step.start"]
        for event in events:
            match event.get("delta"):
                case {"type": "text"} as text:
                    steps[event["index"]]["content"] = [text]
                case {"type": "thought_summary", "content": text}:
                    steps[event["index"]]["summary"] = [text]
                case {"type": "arguments_delta", "arguments": text}:
                    steps[event["index"]]["arguments"] = json.loads(text)
        return steps


PROGRAMS = dict(zip(CLIENTS, (Messages, Chat, Responses, Contents, Interactions), strict=True))


def look(item, **_):
    return f"seven {item}"


def program(provider, bridge=None, streamed=False, **options):
    return PROGRAMS[provider](sdk(provider, bridge, **options), streamed)
