"""Passing optional arguments to a user's function."""

import inspect
from collections.abc import Callable
from typing import Any


def if_taken(function: Callable[..., Any], **keywords: Any) -> dict[str, Any]:
    """Return those of the keywords that `function` has a parameter for."""
    taken = inspect.signature(function).parameters
    return {name: value for name, value in keywords.items() if name in taken}
