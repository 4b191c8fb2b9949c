"""Every reason that `prepare` has to change something. Codes are public, and listed in the docs."""

from crossturn._wire.report import Rule

# Ids and names
CALL_ID = Rule(
    "call-id",
    "rename",
    "the call and its result get a valid id",
    "the call id is empty, too long or has a forbidden character",
    "id",
)
DUPLICATE_ID = Rule(
    "duplicate-id", "rename", "the later call and its result get a new id", "the call id was used before", "id"
)
TOOL_NAME = Rule(
    "tool-name",
    "rename",
    "the tool gets a valid name",
    "the tool name is empty, too long or has a forbidden character",
    "name",
)

# Pairing and order
MISSING_RESULT = Rule(
    "missing-result", "insert", "an error result is added", "a call has no result before the next turn", "id"
)
ORPHAN_RESULT = Rule(
    "orphan-result",
    "downgrade",
    "the result becomes labelled user text",
    "a result does not follow its call",
    "tool_call_id",
)
PENDING_CALL = Rule(
    "pending-call", "keep", "append the call's result before sending", "the last call has no result", "id"
)
TRAILING_TURN = Rule(
    "trailing-assistant", "keep", "the conversation ends with an assistant turn, which the model may continue"
)
PREFILL = Rule(
    "prefill",
    "keep",
    "append a user turn before sending",
    "the model takes no request that ends with an assistant turn",
)
PREFILL_SPACE = Rule(
    "prefill-space", "drop", "the trailing whitespace is removed", "a final assistant turn ends with whitespace"
)
AFTER_RESULTS = Rule(
    "after-results",
    "move",
    "the content moves behind the tool results",
    "something stands between a call and its results",
)
RESULT_ORDER = Rule("result-order", "move", "the results are put in the order of their calls")
MERGED_TURN = Rule("merged-turn", "move", "the message joins the one before it", "two turns of one role stand together")
BRIDGE_TURN = Rule("bridge-turn", "insert", "a short turn is added before it", "this role may not come here")
ROLE = Rule("unsupported-role", "drop", "the format carries no message of this role")
LATE_SYSTEM = Rule(
    "system-message", "downgrade", "the message becomes a reminder in place", "a system message may not stand here"
)

# Reasoning and opaque state
THINKING = Rule("thinking", "drop", "reasoning that the target did not issue, or does not take back, is left out")
THINKING_TEXT = Rule("thinking-as-text", "downgrade", "the reasoning becomes tagged text")
UNSIGNED_THINKING = Rule(
    "unsigned-thinking", "drop", "the block is left out", "a thinking block has no signature", "text"
)
REFUSED_THINKING = Rule(
    "refused-thinking", "drop", "the reasoning is left out", "the model takes no reasoning in a request", "text"
)
LONE_THINKING = Rule(
    "lone-thinking",
    "drop",
    "the reasoning is left out",
    "reasoning lacks the item that followed it, or its stored copy",
    "signature",
)
SIGNATURE = Rule("signature", "drop", "another provider's signature is left out")
PLACEHOLDER_SIGNATURE = Rule(
    "placeholder-signature",
    "insert",
    "the call gets the placeholder signature",
    "a call in the current turn has no signature",
    "name",
)
PLACEHOLDER_THINKING = Rule(
    "placeholder-thinking", "insert", "the turn gets placeholder reasoning", "a turn with calls has no reasoning"
)
UNMAPPED = Rule("unmapped-field", "drop", "fields that only their issuer knows are left out")
REFUSED_FIELD = Rule("refused-field", "drop", "the field is left out", "a field is not allowed in a request")
UNKNOWN = Rule("unknown-block", "drop", "a block or tool that only its issuer knows is left out")
UNKNOWN_TEXT = Rule("unknown-block-as-text", "downgrade", "a block that only its issuer knows becomes text")
HISTORY = Rule("server-history", "drop", "earlier turns are on the issuer's server, or encrypted, and cannot cross")

# Content
BLANK_TEXT = Rule("blank-text", "drop", "the blank text is left out", "a text is empty or only whitespace", "text")
EMPTY_TURN = Rule("empty-turn", "insert", "a placeholder is added", "a turn or error result has no content")
EMPTIED_TURN = EMPTY_TURN._replace(refusal=None)  # whatever emptied it has been reported
UNSENDABLE = Rule(
    "unsendable",
    "downgrade",
    "lone surrogates become U+FFFD, and NaN and infinities strings",
    "a value cannot be sent as UTF-8 JSON",
)
CITATIONS = Rule("citations", "drop", "the text is kept without its citations")
SERVER_CALL = Rule("server-call", "downgrade", "the server tool's call and result become labelled text")
UNPAIRED_SERVER_CALL = Rule(
    "unpaired-server-call",
    "downgrade",
    "it becomes labelled text",
    "a server tool's call or result lacks its other half",
    "id",
)
ORPHAN_SERVER_RESULT = Rule(
    "orphan-server-result", "keep", "restore the turn that made the call", "a server tool's result lacks its call", "id"
)
MISPLACED_CALL = Rule(
    "misplaced-call", "downgrade", "the call becomes labelled text", "a call stands outside an assistant turn", "id"
)
ERROR_FLAG = Rule("error-flag", "insert", "the result says in its text that it is an error")
ARGUMENTS = Rule(
    "arguments", "downgrade", "the raw text is wrapped in an object", "the arguments are not a JSON object", "arguments"
)
BIG_INTEGER = Rule("big-integer", "downgrade", "the provider will round integers beyond 2**53")
MEDIA = Rule("unsupported-media", "drop", "the media is left out", "this media type or source is not supported here")
MEDIA_SIZE = Rule(
    "oversize-media", "drop", "the image is left out", "the image is over the provider's size limit", "data"
)
NOT_UTF8 = Rule("not-utf8", "downgrade", "bytes of the text file that are not UTF-8 become U+FFFD")
MEDIA_TYPE = Rule(
    "media-type", "rename", "the media type gets its standard name", "the media type is misspelled", "mime_type"
)
MEDIA_PLACE = Rule(
    "moved-media", "move", "the media moves to a labelled user turn", "media may not stand in a message of this role"
)
CACHE_MARKER = Rule(
    "cache-marker",
    "drop",
    "the marker is left out",
    "there are too many cache markers, or a longer-lived one follows a shorter",
)
STOP_REASON = Rule("stop-reason", "downgrade", "the stop reason becomes the nearest that the format has")

# Tools and options
TOOL = Rule("tool", "drop", "the format carries no tool definitions")
SERVER_TOOL = Rule("server-tool", "drop", "the target does not offer this server tool")
SCHEMA_ROOT = Rule(
    "schema-root",
    "downgrade",
    "the branches are folded into one looser object",
    "a schema's root is not a plain object",
    "parameters",
)
SCHEMA_FILLED = Rule("schema-filled", "insert", "keywords that the target demands are added to the schema")
STRICT = Rule("strict", "downgrade", "the schema is sent without strict enforcement")
STUB_TOOLS = Rule(
    "stub-tools", "insert", "the called tools are declared", "the history has calls, but no tools are declared"
)
OPTION = Rule("option", "drop", "the option is left out", "the model does not take this option here")
OPTION_VALUE = Rule(
    "option-value",
    "downgrade",
    "the option gets the nearest value that the model takes",
    "the option's value is out of range",
)
MAX_TOKENS = Rule("max-tokens", "insert", "a default output limit is added", "the output limit is missing")
