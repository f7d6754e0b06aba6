"""Reading reports back, as other tools would."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from vcd.reader import TokenKind, tokenize

CHANGES = (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR, TokenKind.CHANGE_STRING)


def read_waves(path):
    """Each variable's value in each cycle, by `scope/name`. None stands for `z`."""
    scopes, names, now, waves, time = [], {}, {}, {}, None
    with open(path, "rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.SCOPE:
                scopes.append(token.data.ident)
            elif token.kind is TokenKind.UPSCOPE:
                scopes.pop()
            elif token.kind is TokenKind.VAR:
                names[token.data.id_code] = "/".join([*scopes, token.data.reference])
            elif token.kind is TokenKind.CHANGE_TIME:
                assert time is not None or token.data == 1
                for name, value in now.items():
                    waves.setdefault(name, []).extend([value] * (token.data - time))
                time = token.data
            elif token.kind in CHANGES:
                value = token.data.value
                now[names[token.data.id_code]] = {"z": None, "0": 0, "1": 1}.get(value, value)
    return waves


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()
