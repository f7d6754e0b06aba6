"""The diagnostics that the editor has, so that it is sent only those that change."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from .checking import Problem
from .files import Buffer, Files, Json


class Published:
    def __init__(self) -> None:
        self._diagnostics: dict[str, list[Json]] = {}
        self._versions: dict[str, int | None] = {}

    def forget_version(self, uri: str) -> None:
        self._versions.pop(uri, None)

    def changes(
        self, files: Files, problems: Iterable[Problem], checked: Buffer | None
    ) -> list[Json]:
        """The notifications to send. A new version of `checked` gets one in any case."""
        found: dict[str, dict[str, Json]] = {uri: {} for uri in self._diagnostics}
        own_uri, notifications = cache(files.own_uri), []
        for uri, diagnostic, _ in problems:  # Several programs may have the same file.
            key = repr([diagnostic.get(each) for each in ("range", "code", "message")])
            found.setdefault(own_uri(uri), {}).setdefault(key, diagnostic)
        if checked:
            found.setdefault(checked.uri, {})
        # An old URI of a file is cleared first, as the editor may take it for the new one.
        for uri, unique in sorted(found.items(), key=lambda each: bool(each[1])):
            params: Json = {"uri": uri, "diagnostics": [*unique.values()]}
            is_new = params["diagnostics"] != self._diagnostics.pop(uri, [])
            if checked and checked.uri == uri:
                is_new |= self._versions.get(uri) != checked.version
                self._versions[uri] = params["version"] = checked.version
            if unique:
                self._diagnostics[uri] = params["diagnostics"]
            if is_new:
                notifications.append(params)
        return notifications
