"""The manual's set-up, in a real editor."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil

from support.lsp import INVERTER
from support.paths import ROOT

SESSION = """
local seen = {}
local function wait(what, condition) assert(vim.wait(60000, condition, 50), what) end
local function lens(line)
  for _, each in ipairs(vim.lsp.codelens.get(1)) do
    if each.range.start.line == line - 1 then return each.command.title end
  end
end
local function first() return vim.diagnostic.get(1)[1] end

local function session()
  vim.cmd("edit flip.hume")
  wait("an error", first)
  seen.error = { first().message, first().lnum, first().col }
  vim.cmd("%s/flp/flip/")
  wait("a lens", function() return lens(9) == "▶ verify" end)
  vim.cmd("9")
  vim.cmd("HumeRun")
  wait("a verdict", function() return lens(9) == "✗ violated" end)
  seen.counterexample = first().message

  vim.cmd("normal! gg$")
  vim.lsp.buf.rename("invert")
  wait("the rename", function() return vim.fn.getline(1) == "box invert" end)
  wait("no verdict", function() return lens(9) == "▶ verify" and not first() end)
  seen.text = vim.fn.getline(9)

  vim.cmd("9")
  vim.cmd("HumeRun")
  local server = vim.lsp.get_active_clients()[1].rpc.pid
  wait("a search", function() return #vim.api.nvim_get_proc_children(server) == 3 end)
  seen.workers = vim.api.nvim_get_proc_children(server)
  vim.loop.kill(server, "sigkill")
end
seen.failure = select(2, pcall(session))
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")
"""


def test_a_designer_edits_verifies_and_renames(tmp_path):
    (setup,) = re.findall(r"(?s)```lua\n(.*?)```", (ROOT / "docs/guide/editors.md").read_text())
    (tmp_path / "init.lua").write_text(setup)
    (tmp_path / "session.lua").write_text(SESSION)
    (tmp_path / "flip.hume").write_text(INVERTER.replace("flip.b == 1", "{- 😀 -} flp.b == 0"))
    (tmp_path / "pluggy.py").write_text("raise SystemExit('a module of the workspace was run')")
    folders = {f"XDG_{each}_HOME": str(tmp_path) for each in ("CONFIG", "DATA", "CACHE", "STATE")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "+luafile session.lua"]
    environment = os.environ | folders | {"PATH": path}
    subprocess.run(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, timeout=200)
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "failure" not in seen, seen
    assert seen["error"] == ["unknown box `flp`\nhelp: did you mean `flip`?", 8, 39]
    assert "false in cycle 1" in seen["counterexample"]
    assert seen["text"] == "invariant inverts: invert.a + {- 😀 -} invert.b == 0;"
    deadline = time.monotonic() + 30
    while any(map(is_alive, seen["workers"])):  # They die with the server, however it ends.
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
