"""What `humec verify --json` prints."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from .._source.diagnostic import CompileError, HumecError
from .._verify.outcome import Combination, Outcome
from .._verify.results import file_of, place_of


def json_document(outcome: Outcome, with_coverage: bool) -> dict[str, Any]:
    def labelled(entry: dict[str, Any], combination: Combination) -> dict[str, Any]:
        sweep = {name: _json_value(value) for name, value in combination}
        return entry | {"sweep": sweep} if sweep else entry

    designs = outcome.designs
    document = {
        "version": 1,
        "results": [labelled(each.to_json(), designs[design]) for design, each in outcome.results],
        "errors": [
            labelled(entry, combination)
            for error, combination in outcome.errors
            for entry in _error_entries(error)
        ],
    }
    if with_coverage:
        document["coverage"] = [labelled(c.to_json(), designs[c.design]) for c in outcome.coverage]
    return document


def _json_value(text: str) -> object:
    """A number or a Boolean if every reader of JSON gives back the same text for it."""
    return json.loads(text) if re.fullmatch(r"true|false|0|-?[1-9][0-9]{0,14}", text) else text


def _error_entries(error: HumecError) -> Iterator[dict[str, Any]]:
    blank = dict.fromkeys(["file", "line", "column", "code", "message", "fix"])
    if not isinstance(error, CompileError):
        yield blank | {"message": str(error)}
        return
    for each in error.diagnostics:
        if each.is_error:
            entry = {"file": file_of(each), "message": each.message, "fix": each.fix}
            yield blank | entry | place_of(each)
