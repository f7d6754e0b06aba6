"""`humec lsp` as an editor sees it. The tests share one server."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import pytest_lsp
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from humec._lsp.worker import Worker
from support.lsp import INVERTER, MAIN, PARTS, covered, edited, position
from support.paths import EXAMPLES

pytestmark = pytest.mark.asyncio(loop_scope="module")

HUMEC = str(Path(sys.executable).with_name("humec"))
CONVERTER = get_converter()
BENCH = 'import "flip.hume";\ninvariant low: flip.b <= 1;\n'
ENDLESS = """\
box count in (a :: bool) out (b :: word 64) state (n :: word 64) match _ -> (b = n, n = n + 1);
stream i from "std_in"; stream o to "std_out"; wire count (i) (o);
invariant far: count.n != 2 ** 60;
"""
SLOW = "for i = 1 to 200000 box b{i} in (x :: word 30) out (y :: word 30) match v -> v + i;"
LIBRARY = """\
template Pass (LIMIT)
in (x :: word 2) out (y :: word 2)
post y <= LIMIT;
match v -> v;
"""
USER = """\
import "library.hume" as lib;
instantiate lib.Pass (3) as wide; instantiate lib.Pass (2) as narrow;
stream i from "std_in"; stream o to "std_out";
wire wide (i) (narrow.x); wire narrow.y to o;
invariant empty: wide.x > 3 implies false;
"""


@pytest_lsp.fixture(scope="module", config=ClientServerConfig([HUMEC, "lsp", "--stdio"]))
async def client(lsp_client: LanguageClient):
    lsp_client.refreshes = []
    lsp_client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)(lambda _: lsp_client.refreshes.append(1))
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.texts, self.version = {}, 0

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def save(self, name, text):
        (self.folder / name).write_text(text)

    def tell(self, method, **params):
        kind = lsp.METHOD_TO_TYPES[method][2]
        self.client.protocol.notify(method, CONVERTER.structure(params, kind))

    async def request(self, method, **params):
        params = CONVERTER.structure(params, lsp.METHOD_TO_TYPES[method][2])
        sent = self.client.protocol.send_request_async(method, params)
        return json.loads(json.dumps(CONVERTER.unstructure(await asyncio.wait_for(sent, 60))))

    async def ask(self, what, name, marked=None, **params):
        if marked:
            line, character = position(self.texts[name], marked)
            params["position"] = {"line": line, "character": character}
        document = {"uri": self.uri(name)}
        return await self.request(f"textDocument/{what}", textDocument=document, **params)

    def type(self, name, text):
        self.version += 1
        document = {"uri": self.uri(name), "version": self.version}
        if name in self.texts:
            self.tell(
                "textDocument/didChange", textDocument=document, contentChanges=[{"text": text}]
            )
        else:
            self.tell(
                "textDocument/didOpen", textDocument=document | {"languageId": "hume", "text": text}
            )
        self.texts[name] = text

    def close(self, name):
        self.tell("textDocument/didClose", textDocument={"uri": self.uri(name)})
        del self.texts[name]

    def published(self, name):
        found = self.client.diagnostics.get(self.uri(name), ())
        return [CONVERTER.unstructure(each) for each in found]

    async def codes(self, name):
        await self.lenses(name)  # They wait for the check of the text as it now is.
        return [each["code"] for each in self.published(name)]

    async def lenses(self, name, line=None):
        found = await self.ask("codeLens", name)
        return [e["command"] for e in found if line in (None, e["range"]["start"]["line"] + 1)]

    async def titles(self, name, line=None):
        return [each["title"] for each in await self.lenses(name, line)]

    async def click(self, name, line, number=0):
        lens = (await self.lenses(name, line))[number]
        await self.request(
            "workspace/executeCommand", command=lens["command"], arguments=lens["arguments"]
        )

    async def verify(self, name, line):
        await self.click(name, line)
        async with asyncio.timeout(60):
            while "verif" in (titles := await self.titles(name, line))[0].replace("verified", ""):
                await asyncio.sleep(0.1)
        return titles

    def processes(self):
        return set(psutil.Process(self.client._server.pid).children(recursive=True))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


def have_ended(processes):
    return all(each.status() == psutil.STATUS_ZOMBIE for each in processes if each.is_running())


@pytest.fixture
def editor(client, tmp_path):
    (folder := tmp_path / "my désign #1").mkdir()
    yield (editor := Editor(client, folder))
    for name in [*editor.texts]:
        editor.close(name)


async def test_diagnostics_and_a_quick_fix_in_a_file_as_windows_saves_it(editor):
    good = "\ufeff{- 😀\f -} " + INVERTER.replace("flip.a +", "{- 😀 -} flip.a +").replace(
        "\n", "\r\n"
    )
    editor.type("a.hume", text := good.replace("flip.b", "flp.b") + "box broken in (")
    assert await editor.codes("a.hume") == ["E0201", "E0102"]
    unknown = editor.published("a.hume")[0]
    assert covered(text, unknown["range"]) == "flp"
    assert unknown["message"] == "unknown box `flp`\nhelp: did you mean `flip`?"
    context = {"diagnostics": [unknown], "only": ["quickfix"]}
    (action,) = await editor.ask("codeAction", "a.hume", range=unknown["range"], context=context)
    assert edited(text, action["edit"]["documentChanges"][0]["edits"]).startswith(good)
    editor.type("a.hume", good.replace(" | 1 -> 0", ""))
    assert await editor.codes("a.hume") == ["W0201"]
    editor.type("a.hume", good)
    assert await editor.codes("a.hume") == []


async def test_an_unsaved_import_is_seen_through_a_link_until_it_is_closed(editor):
    editor.save("real.hume", INVERTER)
    (editor.folder / "flip.hume").symlink_to("real.hume")
    editor.type("bench.hume", BENCH)
    editor.type("real.hume", INVERTER.replace("1 -> 0", "1 -> nothing"))
    assert await editor.codes("bench.hume") == await editor.codes("real.hume") == ["E0201"]
    (at_import,) = editor.published("bench.hume")
    assert covered(BENCH, at_import["range"]) == '"flip.hume"'
    assert at_import["relatedInformation"][0]["location"]["uri"] == editor.uri("real.hume")
    editor.close("real.hume")
    assert await editor.codes("bench.hume") == editor.published("real.hume") == []
    editor.save("real.hume", "wire;")  # Nobody tells the server.
    await until(lambda: editor.published("flip.hume"))


async def test_a_mended_import_does_not_keep_the_error_that_its_importer_saw(editor):
    editor.save("library.hume", LIBRARY)
    editor.type("library.hume", LIBRARY + "box;")
    editor.type("user.hume", USER)
    assert await editor.codes("user.hume") == await editor.codes("library.hume") == ["E0102"]
    editor.type("user.hume", USER + SLOW)
    editor.type("library.hume", "type T = bool;")
    assert await editor.codes("library.hume") == []


async def test_an_unsaved_import_makes_a_file_a_part(editor):
    editor.type("flip.hume", INVERTER.replace("== 1", "== N"))
    editor.type("bench.hume", "-- " + (bench := 'import "flip.hume"; constant N = 1;'))
    assert await editor.codes("flip.hume") == ["E0201"]
    editor.type("bench.hume", bench)
    assert await editor.codes("flip.hume") == []


async def test_a_file_has_one_uri_however_the_editor_spells_it(editor):
    editor.save("library.hume", text := LIBRARY.replace("y <=", "yy <="))
    editor.type("user.hume", USER)
    await editor.codes("user.hume")
    editor.type(uri := editor.uri("library.hume").replace("%C3%A9", "%c3%a9"), text)
    assert "E0201" in await editor.codes(uri)
    assert editor.published("library.hume") == []  # The editor would take it for the same file.


async def test_a_search_ends_when_the_last_file_that_shows_it_is_closed(editor):
    editor.save("far.hume", ENDLESS.replace("2 ** 60", "N"))
    editor.save("bench.hume", 'import "far.hume"; constant N = 2 ** 60;')
    for _ in range(2):
        editor.type("far.hume", ENDLESS.replace("2 ** 60", "N"))
        assert await editor.titles("far.hume", 3) == ["▶ verify in bench.hume"]
        await editor.click("far.hume", 3)
        assert "verifying" in (await editor.titles("far.hume", 3))[0]
        editor.close("far.hume")


async def test_a_command_takes_the_uri_of_an_untitled_buffer(editor):
    editor.type("untitled:a", INVERTER)
    arguments = ["untitled:a", ["gone"]]
    await editor.request("workspace/executeCommand", command="humec.verify", arguments=arguments)
    await until(lambda: editor.client.messages)
    assert editor.client.messages.pop().message == "there is no check called `gone` now"


async def test_untitled_buffers_libraries_and_harpo(editor):
    editor.type("untitled:Untitled-1", "import std;\n" + INVERTER + "define d = std.bit 4;")
    assert await editor.codes("untitled:Untitled-1") == ["E0201"]
    editor.type("parts.hume", PARTS)
    assert await editor.titles("parts.hume") == ["nothing to verify"]
    assert editor.published("parts.hume") == []
    editor.type("b.harpo", text := (EXAMPLES / "harpo" / "buffer.harpo").read_text())
    assert await editor.codes("b.harpo") == []
    assert await editor.ask(
        "formatting", "b.harpo", options={"tabSize": 2, "insertSpaces": True}
    ) in ([], None)
    editor.type("b.harpo", text + "(class")
    assert len(await editor.codes("b.harpo")) == 1


async def test_questions_start_no_tool(editor):
    editor.save("main.hume", MAIN)
    editor.type("parts.hume", PARTS)
    assert "8 bits" in (await editor.ask("hover", "parts.hume", "j.§size"))["contents"]["value"]
    (found,) = await editor.ask("definition", "parts.hume", "== §Grow")
    assert found["range"]["start"] == {"line": 6, "character": 17}
    context = {"includeDeclaration": False}
    (found,) = await editor.ask("references", "parts.hume", "type §Job", context=context)
    assert found["uri"] == editor.uri("main.hume")
    assert len(await editor.ask("documentHighlight", "parts.hume", "type §Byte")) == 2
    assert (await editor.ask("documentSymbol", "parts.hume"))[-1]["children"][0]["name"] == "x"
    assert len((await editor.ask("semanticTokens/full", "parts.hume"))["data"]) > 500
    assert (await editor.ask("prepareRename", "parts.hume", "§add1"))["placeholder"] == "add"
    changes = (await editor.ask("rename", "parts.hume", "§grown", newName="next_size"))[
        "documentChanges"
    ]
    edits = {each["textDocument"]["uri"]: each["edits"] for each in changes}
    assert edited(MAIN, edits[editor.uri("main.hume")]) == MAIN.replace("grown", "next_size")
    with pytest.raises(JsonRpcException, match="`box` is a word of the language"):
        await editor.ask("rename", "parts.hume", "§grown", newName="box")
    editor.type("parts.hume", PARTS.replace("add1.y == x + STEP;", "(add1."))
    assert [e["label"] for e in await editor.ask("completion", "parts.hume", "(add1.§")] == [
        "x",
        "y",
    ]
    assert all("humec._lsp.child" in each.cmdline() for each in editor.processes())


async def test_formatting_keeps_line_ends_and_leaves_a_broken_file_alone(editor):
    options = {"tabSize": 8, "insertSpaces": False}
    editor.type("a.hume", text := "\ufeff-- 😀\r\nN=1;M=2;\r\n")
    edits = await editor.ask("formatting", "a.hume", options=options)
    assert edited(text, edits) == "\ufeff-- 😀\r\nN = 1;\r\nM = 2;\r\n"
    editor.type("a.hume", "N=;")
    assert not await editor.ask("formatting", "a.hume", options=options)


async def test_a_verdict_is_about_the_buffers_and_goes_when_an_import_changes(editor):
    editor.save("flip.hume", "not yet saved")
    editor.type("flip.hume", INVERTER)
    editor.type("bench.hume", BENCH)
    assert await editor.verify("bench.hume", 2) == ["✓ holds"]
    editor.client.refreshes.clear()
    editor.type("flip.hume", INVERTER + " ")
    await until(lambda: editor.client.refreshes)
    assert await editor.titles("bench.hume", 2) == ["▶ verify"]


async def test_instances_counterexamples_and_vacuity(editor):
    editor.save("library.hume", LIBRARY)
    editor.type("user.hume", USER)
    titles = await editor.verify("user.hume", 1)
    assert titles[:2] == ["4 checks: ✗ 1 violated, 1 vacuous, 2 of 4 proved", "show counterexample"]
    assert await editor.titles("user.hume", 5) == ["! vacuous, see the note", "show details"]
    editor.type("library.hume", LIBRARY)
    title, _ = await editor.titles("library.hume", 3)
    assert title == "2 instances in user.hume: ✗ 1 violated, 1 of 2 proved"
    (violation,) = editor.published("library.hume")
    assert "narrow.post" in violation["message"] and "false in cycle 1" in violation["message"]
    await editor.click("library.hume", 3, 1)
    await until(lambda: editor.client.shown_documents)
    shown = Path(editor.client.shown_documents[-1].uri.removeprefix("file://"))
    assert shown.read_text().startswith(violation["message"])
    editor.close("library.hume")
    editor.save("library.hume", LIBRARY.replace("<=", "!="))  # Nobody tells the server.
    await until(lambda: not editor.published("library.hume"))
    assert all(each.startswith("▶") for each in await editor.titles("user.hume"))


@pytest.mark.parametrize("ending", ["cancel", "edit"])
async def test_a_search_leaves_the_server_free_and_can_be_ended(editor, ending):
    editor.type("far.hume", ENDLESS)
    await editor.lenses("far.hume")
    await editor.ask("documentSymbol", "far.hume")
    before = editor.processes()
    await editor.click("far.hume", 3)
    await until(lambda: len(editor.processes() - before) >= (3 if ending == "edit" else 1))
    started = editor.processes() - before
    assert await editor.titles("far.hume", 3) == ["verifying… (cancel)"]
    if ending == "edit":
        editor.type("far.hume", ENDLESS + "\n")
    else:
        await editor.click("far.hume", 3)
    assert await editor.titles("far.hume", 3) == ["▶ verify"]
    await until(lambda: have_ended(started))


async def test_a_slow_design_holds_nothing_up(editor):
    editor.type("slow.hume", SLOW + "box;")
    await until(lambda: editor.published("slow.hume"))  # The syntax error does not wait.
    assert (await editor.ask("documentSymbol", "slow.hume"))[0]["name"] == "b{i}"
    editor.type("slow.hume", INVERTER)
    assert await editor.codes("slow.hume") == []


async def test_a_call_that_is_cancelled_in_a_finalizer_still_ends(tmp_path):
    worker, flag = Worker(), tmp_path / "flag"
    code = "import time, weakref\nweakref.finalize(set(), lambda: flag.touch() or time.sleep(99))"
    call = asyncio.create_task(worker.call(exec, code + "\ntime.sleep(99)", {"flag": flag}))
    await until(flag.exists)
    call.cancel()
    assert await asyncio.wait_for(worker.call(int, "1"), 20) == 1
    worker.close()


async def test_bad_requests_and_a_dead_worker_do_not_end_the_server(editor):
    editor.type("a.hume", INVERTER)
    assert await editor.ask("hover", "a.hume", position={"line": 99, "character": 99}) is None
    with pytest.raises(JsonRpcException, match="is not open"):
        await editor.ask("documentSymbol", "untitled:never-opened")
    with pytest.raises(JsonRpcException, match="arguments"):
        await editor.request("workspace/executeCommand", command="humec.verify", arguments=[1])
    await editor.codes("a.hume")
    workers = [each for each in editor.processes() if "humec._lsp.child" in each.cmdline()]
    for each in workers:
        each.kill()
    await until(lambda: not any(each.is_running() for each in workers))
    editor.type("a.hume", INVERTER + "box")
    assert await editor.codes("a.hume") == ["E0102"]


async def test_an_editor_with_no_live_lenses_and_utf_8_columns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    (folder / "noisy.py").write_text("import os; os.write(1, b'Content-Length: 9\\r\\n\\r\\n')")
    (folder / "benches").mkdir()
    (folder / "benches" / "bench.hume").write_text(BENCH.replace("flip.hume", "../flip.hume"))
    client = await ClientServerConfig([HUMEC, "lsp", "--plugin", str(folder / "noisy.py")]).start()
    general = lsp.GeneralClientCapabilities(position_encodings=["utf-8"])
    start = lsp.InitializeParams(lsp.ClientCapabilities(general=general), root_uri=folder.as_uri())
    await asyncio.wait_for(client.initialize_session(start), 60)
    editor, at = Editor(client, folder), {"line": 8, "character": 0}
    editor.type("flip.hume", "{- é -} " + INVERTER)
    changes = (await editor.ask("rename", "flip.hume", "wire §flip", newName="f"))["changes"]
    assert changes[editor.uri("flip.hume")][0]["range"]["start"] == {"line": 0, "character": 13}
    assert editor.uri("benches/bench.hume") in changes
    here = {"range": {"start": at, "end": at}, "context": {"diagnostics": []}}
    (action,) = await editor.ask("codeAction", "flip.hume", **here)
    del action["title"]
    await editor.request("workspace/executeCommand", **action)
    await until(lambda: client.messages)
    assert client.messages[0].message == "inverts: ✓ holds"
    assert await editor.codes("flip.hume") == ["holds"]
    assert await editor.titles("flip.hume", 9) == ["▶ verify"]  # It could not be taken back.
    editor.type("flip.hume", INVERTER)
    assert await editor.codes("flip.hume") == []
    await client.shutdown_session()
    assert client._server.returncode == 0
    await client.stop()


async def test_without_the_extra_it_says_how_to_install_it(tmp_path):
    (tmp_path / "pygls.py").write_text("raise ImportError")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([HUMEC, "lsp"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert " -m pip install 'pygls>=2'" in done.stderr
