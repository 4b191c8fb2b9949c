from crossturn import Message, Text, ToolCall, user
from crossturn_adapters.sources._shared.call_ids import paired


def calls(*names, ids=None):
    return Message("assistant", tuple(ToolCall((ids or {}).get(name, ""), name) for name in names))


def result(name=None, call_id=None):
    return Message("tool", (Text("done"),), call_id, name)


def answered(messages):
    return [message.tool_call_id for message in paired(messages) if message.role == "tool"]


def test_results_go_by_name_and_then_by_order():
    assert answered([calls("a", "b", "a"), result("b"), result("a"), result()]) == ["call_2", "call_1", "call_3"]


def test_a_call_that_the_model_moved_on_from_stays_unanswered():
    assert answered([calls("a"), user("Stop."), calls("a"), result("a")]) == ["call_2"]


def test_ids_that_the_file_has_are_kept_and_not_made_again():
    messages = [calls("a", "b", ids={"b": "call_1"}), result(), result("b", "call_1")]
    assert answered(messages) == ["call_2", "call_1"]


def test_a_results_id_that_no_call_has_gives_way():
    assert answered([calls("a"), result("a", "lost")]) == ["call_1"]
    assert answered([calls("a", ids={"a": "x"}), result("a", "lost")]) == ["lost"]


def test_a_result_with_no_call_answers_none():
    assert answered([calls("a"), result("b")]) == ["call_2"]


def test_ids_stay_when_the_file_grows():
    start = [calls("a"), result()]
    assert paired([*start, calls("b"), result()])[:2] == paired(start)
