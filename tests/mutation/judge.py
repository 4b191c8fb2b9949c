"""Tells an error that explains bad input from a bug of ours that was dressed as one."""

import re
import traceback

_BUGS = (TypeError, LookupError, AttributeError, AssertionError, NameError, ArithmeticError)
_PYTHONS_WORDS = re.compile(
    "object has no|object is not|object cannot be|unhashable type|NoneType|unsupported operand|not supported between"
    "|index out of range|indices must be|argument must be|positional argument|can only concatenate|invalid literal for"
    "|values to unpack|cannot convert|expected str instance|bytes-like|Traceback"
)


def assert_our_words(text):
    assert not _PYTHONS_WORDS.search(text), f"the words are Python's: {text}"


def assert_explains(error):
    """`raise ... from None` hides an error's context from people, but it is still there."""
    assert_our_words(str(error))
    while error := error.__cause__ or error.__context__:
        if isinstance(error, _BUGS):
            place = traceback.extract_tb(error.__traceback__)[-1]
            package = place.filename.partition("site-packages")[2]  # another library's errors are ours to explain
            assert package and "crossturn" not in package, f"{error!r} at {place} is passed off as bad input"
