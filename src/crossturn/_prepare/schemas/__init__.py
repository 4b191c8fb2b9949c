"""JSON Schemas in the dialect that a target takes.

`schema_pass` is the way in. `dialect` says what the target takes, and tells from a schema's text that most need
nothing. For the rest, `repair` makes a `Job`, which holds a private copy, and runs the steps that edit it in place:

    references  every `$ref` comes to lead into `$defs`, so that later steps may move any other part
    drafts      older spellings become those of draft 2020-12
    roots       the root becomes one object, with names that the target takes
    shapes      `allOf`, unions, tuples and boolean schemas take a form that the target knows
    keywords    what the target refuses moves into the description, and what it demands is added
    strict      objects are closed, and their properties required

`limits` then weighs a strict schema, `arguments` maps calls between the two schemas, and `prompting` asks in words
where no schema can be sent. `decisions` chooses what to send, and reports it. `memory` keeps what was found.
"""
