"""The reasons for a change that several providers share. Codes are public, and listed in the docs."""

from crossturn._profile.report import Rule

# Ids and names
CALL_ID = Rule(
    "call-id",
    "rename",
    "the call and its result get a valid id",
    refusal="the call id is empty, too long or has a forbidden character",
    field="id",
)
DUPLICATE_ID = Rule(
    "duplicate-id",
    "rename",
    "the later call and its result get a new id",
    refusal="the call id was used before",
    field="id",
)
TOOL_NAME = Rule(
    "tool-name",
    "rename",
    "the tool gets a valid name",
    refusal="the tool name is empty, too long or has a forbidden character",
    field="name",
)

# Pairing and order
MISSING_RESULT = Rule(
    "missing-result",
    "insert",
    "an error result is added",
    refusal="a call has no result before the next turn",
    field="id",
)
ORPHAN_RESULT = Rule(
    "orphan-result",
    "downgrade",
    "the result becomes labelled user text",
    refusal="a result does not follow its call",
    field="tool_call_id",
)
PENDING_CALL = Rule(
    "pending-call", "keep", "append the call's result before sending", refusal="the last call has no result", field="id"
)
TRAILING_TURN = Rule(
    "trailing-assistant", "keep", "the conversation ends with an assistant turn, which the model may continue"
)
PREFILL = Rule(
    "prefill",
    "keep",
    "append a user turn before sending",
    refusal="the model takes no request that ends with an assistant turn",
)
PREFILL_SPACE = Rule(
    "prefill-space", "drop", "the trailing whitespace is removed", refusal="a final assistant turn ends with whitespace"
)
AFTER_RESULTS = Rule(
    "after-results",
    "move",
    "the content moves behind the tool results",
    refusal="something stands between a call and its results",
)
RESULT_ORDER = Rule("result-order", "move", "the results are put in the order of their calls")
MERGED_TURN = Rule(
    "merged-turn", "move", "the message joins the one before it", refusal="two turns of one role stand together"
)
BRIDGE_TURN = Rule("bridge-turn", "insert", "a short turn is added before it", refusal="this role may not come here")
ROLE = Rule("unsupported-role", "drop", "the format carries no message of this role")
LATE_SYSTEM = Rule(
    "system-message",
    "downgrade",
    "the message becomes a reminder in place",
    refusal="a system message may not stand here",
)

# Reasoning and opaque state
THINKING = Rule("thinking", "drop", "reasoning that the target did not issue, or does not take back, is left out")
THINKING_TEXT = Rule("thinking-as-text", "downgrade", "the reasoning becomes tagged text")
UNSIGNED_THINKING = Rule(
    "unsigned-thinking", "drop", "the block is left out", refusal="a thinking block has no signature", field="reasoning"
)
REFUSED_THINKING = Rule(
    "refused-thinking",
    "drop",
    "the reasoning is left out",
    refusal="the model takes no reasoning in a request",
    field="reasoning",
)
SIGNATURE = Rule("signature", "drop", "another provider's signature is left out")
PLACEHOLDER_SIGNATURE = Rule(
    "placeholder-signature",
    "insert",
    "the call gets the placeholder signature",
    refusal="a call in the current turn has no signature",
    field="name",
)
PLACEHOLDER_THINKING = Rule(
    "placeholder-thinking",
    "insert",
    "the turn gets placeholder reasoning",
    refusal="a turn with calls has no reasoning",
)
UNMAPPED = Rule("unmapped-field", "drop", "fields that only their issuer knows are left out")
REFUSED_FIELD = Rule("refused-field", "drop", "the field is left out", refusal="a field is not allowed in a request")
UNKNOWN = Rule("unknown-block", "drop", "a block or tool that only its issuer knows is left out")
UNKNOWN_TEXT = Rule("unknown-block-as-text", "downgrade", "a block that only its issuer knows becomes text")
HISTORY = Rule("server-history", "drop", "earlier turns are on the issuer's server, or encrypted, and cannot cross")

# Content
TRACKING_LINE = Rule("tracking-line", "drop", "a line that is only for its issuer's billing is left out")
BLANK_TEXT = Rule(
    "blank-text", "drop", "the blank text is left out", refusal="a text is empty or only whitespace", field="text"
)
EMPTY_TURN = Rule("empty-turn", "insert", "a placeholder is added", refusal="a turn or error result has no content")
EMPTIED_TURN = EMPTY_TURN._replace(refusal=None)  # whatever emptied it has been reported
UNSENDABLE = Rule(
    "unsendable",
    "downgrade",
    "lone surrogates become U+FFFD, and NaN and infinities strings",
    refusal="a value cannot be sent as UTF-8 JSON",
)
CITATIONS = Rule("citations", "drop", "the text is kept without its citations")
REPORTED_CALL = Rule("reported-call", "drop", "the provider does not take back its report of a tool that it ran")
SERVER_CALL = Rule("server-call", "downgrade", "the server tool's call and result become labelled text")
UNPAIRED_SERVER_CALL = Rule(
    "unpaired-server-call",
    "downgrade",
    "it becomes labelled text",
    refusal="a server tool's call or result lacks its other half",
    field="id",
)
ORPHAN_SERVER_RESULT = Rule(
    "orphan-server-result",
    "keep",
    "restore the turn that made the call",
    refusal="a server tool's result lacks its call",
    field="id",
)
MISPLACED_CALL = Rule(
    "misplaced-call",
    "downgrade",
    "the call becomes labelled text",
    refusal="a call stands outside an assistant turn",
    field="id",
)
ERROR_FLAG = Rule("error-flag", "insert", "the result says in its text that it is an error")
ARGUMENTS = Rule(
    "arguments",
    "downgrade",
    "the raw text is wrapped in an object",
    refusal="the arguments are not a JSON object",
    field="arguments",
)
BIG_INTEGER = Rule("big-integer", "downgrade", "the provider will round integers beyond 2**53")
MEDIA = Rule(
    "unsupported-media", "drop", "the media is left out", refusal="this media type or source is not supported here"
)
MEDIA_SIZE = Rule(
    "oversize-media",
    "drop",
    "the image is left out",
    refusal="the image is over the provider's size limit",
    field="data",
)
NOT_UTF8 = Rule("not-utf8", "downgrade", "bytes of the text file that are not UTF-8 become U+FFFD")
MEDIA_TYPE = Rule(
    "media-type",
    "rename",
    "the media type gets its standard name",
    refusal="the media type is misspelled",
    field="mime_type",
)
MEDIA_PLACE = Rule(
    "moved-media",
    "move",
    "the media moves to a labelled user turn",
    refusal="media may not stand in a message of this role",
)
FILE_NAME = Rule("file-name", "drop", "the file is sent without its name")
IMAGE_NAME = Rule("image-name", "keep", "no provider takes an image's name; put it in the text if the model needs it")
RESULT_PLACE = Rule("moved-result", "move", "what this tool's result cannot hold moves to a labelled user turn")
OTHER_ANSWERS = Rule("other-answers", "drop", "only the first of several answers is written")
NOT_STREAMED = Rule("not-streamed", "drop", "what the events did not carry is not in a stream written from them")
STOP_REASON = Rule("stop-reason", "downgrade", "the stop reason becomes the nearest that the format has")

# Tools and options
TOOL = Rule("tool", "drop", "the format carries no tool definitions")
ADDED_TOOLS = Rule("added-tools", "move", "the tools that were added here are offered from the start")
REPEATED_TOOL = Rule("repeated-tool", "drop", "of two tools with one name, the later one is offered")
SERVER_TOOL = Rule("server-tool", "drop", "the target does not offer this server tool")
RESTRICTED_TOOL = Rule(
    "restricted-tool", "drop", "the target cannot keep this tool's restriction, so it is not offered"
)
FORBIDDEN_TOOL = Rule("forbidden-tool", "drop", "the target cannot be told not to call this tool, so it is not offered")
SCHEMA_ROOT = Rule(
    "schema-root",
    "downgrade",
    "the branches are folded into one looser object",
    refusal="a schema's root is not a plain object",
    field="parameters",
)
SCHEMA_FILLED = Rule("schema-filled", "insert", "keywords that the target demands are added to the schema")
SCHEMA_NARROWED = Rule(
    "schema-narrowed", "downgrade", "the schema that the target takes allows less than the one given"
)
STRICT = Rule("strict", "downgrade", "the schema is sent without strict enforcement")
STUB_TOOLS = Rule(
    "stub-tools",
    "insert",
    "bare tool definitions are added",
    refusal="the history has calls, but no tools are declared",
)
OPTION = Rule("option", "drop", "the option is left out", refusal="the model does not take this option here")
OPTION_VALUE = Rule(
    "option-value",
    "downgrade",
    "the option gets the nearest value that the model takes",
    refusal="the option's value is out of range",
)
OVERRIDDEN = Rule("overridden", "drop", "a list in extra_body takes the place of the one that was encoded")
MAX_TOKENS = Rule("max-tokens", "insert", "a default output limit is added", refusal="the output limit is missing")
