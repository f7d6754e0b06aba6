"""The HTML report, opened from a file in real browsers."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

import humec
from humec._explain.evaluation import values_of
from humec._explain.probes import Probes
from humec._ir.shapes import shape_of
from humec._reports import page as report_page
from humec._reports import run_data
from humec._runtime.values import spell
from humec._source.diagnostic import Diagnostic, Label
from humec._traces.reading import Subject, user_ghosts
from humec.testing import random_program
from support.browsers import chromium, firefox
from support.pages import Page, offering, random_steps
from support.reports import CORE, bench, chain, copier, counter
from support.running import command

PROGRAMS = Path(__file__).parent / "programs"
ROOT = Path(__file__).parents[3]
MARKUP = "</script><img src=x><!-- $index &lt; \U0001f600"
LONG = "a_state_variable_with_a_very_long_name"
READY = "body[aria-busy=false]"
ERRING = """box a in (x :: (word 2, char)) out (y :: (word 2, char)) match x -> x;
box b in (x :: (word 2, char)) out (s :: string) state (n, k :: word 2)
match (x = (3, c), n = 3) when 1 div k == 1 -> ()
  | (3, c) when 1 div n == 1 -> (s = "")
  | (2, c) -> (n = 1 div k)
  | (0, c) -> (s = "a   b");
stream input from "std_in"; stream output to "std_out"; wire a (input) (b.x); wire b.s to output;
final done: b.k == 3;"""


def example(name, **options):
    return humec.load(ROOT / "examples" / name, **options)


@pytest.fixture(scope="module")
def fifo(tmp_path_factory):
    """From the command line: the FIFO with a bug and a dead rule, and a never claim."""
    folder = tmp_path_factory.mktemp("fifo")
    text = (ROOT / "examples/fifo.hume").read_text().replace("wr = advance wr) |", "wr = wr) |")
    text = text.replace("x -> (x, true);", "x -> (x, true) |\n  _ -> (0, false);")
    text += "assume small: input != 3;\ndefine three = owed == 3;\n"
    text += "invariant empty: owed > 9 implies got;\n"
    (folder / "fifo.hume").write_text(text)
    (folder / "claim.pml").write_text("never {\n  do\n  :: three -> break\n  :: true\n  od\n}\n")
    only = [f"--only={name}" for name in ("in_order", "no_overflow", "fills", "empty", "claim")]
    options = [*only, "--never=claim.pml", "--coverage", "--engine=abc", "--out=."]
    options += ["--radix=hex", "--sweep=DEPTH=3"]
    assert command("verify", "fifo.hume", *options, cwd=folder).returncode == 1
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("many"), Page()
    page.run(example("counter_stuck.hume"), "deadlock", [{}] * 9)
    adder = humec.load(PROGRAMS / "adder_stage37.hume", defines={"N": 64})
    page.run(adder, "adds", [offering(3 << 36, 1 << 36)])
    page.run(humec.load(PROGRAMS / "long_run.hume"), "agrees", [{}] * 401)
    peterson = example("peterson.hume", defines={"OVERTAKES": 0}, schedule="superstep")
    page.run(peterson, "bounded_overtaking", [{}])
    stalling = humec.loads(copier("cover stalls: true;", output="may stall"), "stall.hume")
    stall = {("stall", 1, 0): 1}
    page.run(stalling, "stalls", [{}, offering(1) | stall, offering(2) | stall, {}, stall])
    lasso = humec.loads(counter(10, "property round: always eventually output == 0;"), "lasso.hume")
    page.run(lasso, "round", [{}] * 10, loop=5)
    (folder / "<i>.hume").write_text(CORE)
    text = bench("invariant parts: t.y.value + t.core.exec.count < 9;", 'import "<i>.hume";')
    steps = [offering(1, 2, 5), offering(1, 1, 3), offering(0, 0, 0), offering(1, 1, 7)]
    page.run(humec.loads(text, str(folder / "p.hume")), "parts", steps)
    text = copier(f"{{- {MARKUP} -}} invariant markup: output != {2**64 - 1};", "word 64")
    page.run(humec.loads(text, "<b>.hume"), "markup", [offering(2**64 - 1)])
    text = (
        f"box b in (x :: word 2) out (y :: word 2) state ({LONG}_1, {LONG}_2 :: word 2,\n"
        "m :: vector 300 of word 8) match x -> (y = 1 div x, m = update m 300 9);\n"
        'stream input from "std_in"; stream output to "std_out"; wire b (input) (output);'
        f"invariant wide: b.{LONG}_1 == b.{LONG}_2 {'&& true ' * 30};"
    )
    wide = humec.loads(text, "wide.hume")
    page.run(wide, "wide", [offering(1)] * 2)
    page.run(wide, "runtime", [offering(1), offering(0)])
    core = humec.loads(CORE, "core.hume", top="Core")
    table = {"top.exec.count": ["2", "3"], "code.valid": ["true", "·"]}
    page.verdict(core, "top.few", "unknown", reason="no proof", induction_table=table, cached=True)
    source, span = core._loaded.source, core._loaded.network.boxes[0].span
    failed = Diagnostic("E0601", "it may fail", source, (Label(span, "<here>"),), "mend it")
    page.verdict(core, "deadlock", diagnostics=(failed,))
    with pytest.raises(humec.CompileError) as error:
        humec.loads("(class C(\n  obj x := ;\n", "bad.harpo")
    page.outcome.errors.append((error.value, (("N", "2"),)))
    return page.save(folder / "report.html")


@pytest.fixture(scope="module")
def erring(tmp_path_factory):
    page = Page()
    for name, check, steps in (
        ("stuck", "deadlock", [offering(0, 0), *[offering(1, ord("`"))] * 5]),
        ("rule", "runtime", [offering(2, 0), offering(1, 0)]),
        ("guard", "runtime", [offering(3, 0), {}]),
    ):
        page.run(humec.loads(ERRING, name, schedule="superstep"), check, steps)
    text = """box b in (x :: bool) state (m :: vector 500 of bool, k :: bool)
    match (x = true, k = false) -> (m = update m 1 true, k = true)
      | true -> (m = if k then m else update m 1 false) | false -> ();
    stream input from "std_in"; wire b (input) (); cover long: b.k;"""
    page.run(humec.loads(text), "long", [offering(n) for n in [0, 1, *[0] * 2000, 1, 1, 0, 0]])
    page.verdict(humec.loads(copier(""), "sound"), "deadlock", "holds")
    page.outcome.designs = dict(reversed(page.outcome.designs.items()))
    return page.save(tmp_path_factory.mktemp("erring") / "report.html")


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(30_000)
        yield page


@pytest.fixture
def show(tab):
    """Opens a report. The page must then log nothing, and ask for nothing but itself."""
    problems, requests, opened = [], set(), set()
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda request: requests.add(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(address, place="", width=1280):
        opened.add(address)
        tab.set_viewport_size({"width": width, "height": 800})
        # A new check starts afresh, at a fraction of the cost of a new page.
        names = [f"{k}={v}" for k, v in parse_qsl(place) if k in ("file", "check")]
        if tab.url.startswith(address) and all(each in tab.url for each in names):
            tab.goto("about:blank")
        tab.goto(f"{address}#{place}")
        tab.wait_for_selector(READY)
        return tab

    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []
    assert requests <= opened


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return int(page.input_value("#cycle"))


def find(page, name):
    page.keyboard.press("/")
    page.keyboard.insert_text(name)
    page.keyboard.press("Enter")
    assert page.inner_text("#subject code") == name


def names(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(each => each.dataset.name)")


def listed(page, title):
    """The values in one list of the Cause panel."""
    return page.locator(f'[aria-label*="{title}"] > .reading > div:nth-child(2)').all_inner_texts()


def follow(page, name):
    page.locator("#cause").get_by_role("button", name=name, exact=True).first.click()
    return page.inner_text(".origin")


def marked(page, tone):
    return " ".join(each.strip() for each in page.locator(f"#source mark.{tone}").all_inner_texts())


def is_in_view(page, selector):
    """Whether every corner of the first such element can be seen."""
    return page.locator(selector).first.evaluate(
        """element => { const {left, right, top, bottom} = element.getBoundingClientRect();
        const home = element.closest(".scrolls, #network, main");
        return [[left + 2, top + 2], [right - 2, bottom - 2]].every(
            ([x, y]) => home.contains(document.elementFromPoint(x, y))); }"""
    )


def test_a_walk_from_the_failed_check_to_the_bug(show, fifo):
    page = show(fifo)
    assert page.inner_text("#title").split() == ["violated", "invariant", "in_order"]
    assert page.inner_text("nav h2") == "fifo.hume [DEPTH=3]"
    assert "due = 0x03" in listed(page, "because of")
    page.click("#radix [value=dec]")
    assert {each.split()[0] for each in listed(page, "because of")} == {
        "fifo.oldest",
        "due",
        "log@3",
    }
    assert follow(page, "fifo.oldest") == "Made by rule 2 of fifo in cycle 4."
    assert marked(page, "chosen").startswith("(request = _) when count > 0")
    assert listed(page, "It comes from") == ["fifo.rd = 3", "fifo.slots@3 = 0"]
    assert listed(page, "The rule tested") == ["fifo.count = 1"]
    assert "fifo.request = true" in listed(page, "consumed")
    assert follow(page, "fifo.slots@3") == "Made by rule 1 of fifo in cycle 3."
    assert listed(page, "It comes from") == ["fifo.wr = 2", "fifo.slots@3 = 0"]
    assert follow(page, "fifo.wr") == "Made by rule 1 of fifo in cycle 2."
    assert "wr = wr" in marked(page, "chosen")
    page.click("#jump")
    assert page.inner_text(".origin") == "Made by rule 3 of fifo in cycle 1."
    page.click("#trail button")
    assert listed(page, "Its defines") == ["got = true"]
    assert follow(page, "got") == "Worked out in cycle 4."
    assert marked(page, "chosen") == "present(fifo.oldest)"
    page.keyboard.press("Escape")
    assert follow(page, "log@3") == "Made by the ghost's update in cycle 3."
    follow(page, "fifo.item")
    assert page.inner_text(".origin").startswith("Given by the input input in cycle ")


def test_a_field_is_followed_through_state_into_an_imported_file(show, many):
    page = show(many, "check=parts")
    assert "<i>.hume" in page.inner_text("#files")
    find(page, "t.core.exec.regs@2")
    assert page.inner_text(".origin") == "Made by rule 2 of t.core.exec in cycle 3."
    page.click("#jump")
    assert page.inner_text(".origin") == "Made by rule 1 of t.core.exec in cycle 1."
    assert marked(page, "chosen").startswith("(u = u) when u.valid")
    assert listed(page, "It comes from") == ["t.core.exec.u.dest = 2", "t.core.exec.u.value = 5"]
    assert page.inner_text(".row[aria-selected=true] .value") == "5"


def test_values_open_into_their_parts_by_mouse_and_keyboard(show, many):
    page = show(many, "check=wide&select=box:b")
    page.click('[aria-label="Its state"] [aria-label="Parts of b.m"]')
    page.focus("#cause .more")
    page.keyboard.press("Enter")
    assert page.inner_text('#cause [data-name="b.m@300"]').split() == ["@300", "=", "9", "changed"]
    page = show(many, "check=parts")
    page.click('.row[data-name="input"] .name')
    press(page, "Enter", "ArrowDown", "ArrowDown", "ArrowDown")
    assert page.inner_text("#subject code") == "input.value"
    assert page.inner_text(".selected .value") == "7"
    page.click('.port[data-name="t.core.exec.u"]')
    assert page.inner_text(".selected .value") == "{valid = true, dest = 1, value = 7}"


def test_any_box_is_found_and_numbers_take_a_radix(show, many):
    page = show(many, "check=adds")
    assert "stage37" not in names(page, ".node")
    find(page, "stage37")
    assert is_in_view(page, '.node.chosen[data-name="stage37"]')
    assert is_in_view(page, '.row[data-name="stage37.carry"]')
    assert "stage37.carry' = 0" in listed(page, "It wrote")
    for radix, digits in (("hex", f"0x{3 << 36:016x}"), ("bin", f"0b{3 << 36:064b}")):
        page.click(f"#radix [value={radix}]")
        assert listed(page, "It consumed")[0].startswith(f"stage37.operands = ({digits}, ")
    assert page.text_content('.node.chosen [data-name="stage37.operands"] tspan').startswith(
        "(0b11"
    )


def test_networks_fold_and_open(show, many):
    page = show(many, "check=parts&panel=network")
    assert sorted(names(page, ".node")) == ["input", "output", "t", "t.core", "t.core.exec"]
    frame, box = (
        page.locator(f'.node[data-name="{n}"] .body').bounding_box()
        for n in ("t.core", "t.core.exec")
    )
    assert frame["x"] < box["x"] < box["x"] + box["width"] < frame["x"] + frame["width"]
    page.click('.node[data-name="t.core"] .folder')
    assert sorted(names(page, ".node")) == ["input", "output", "t", "t.core"]
    page.click("#fold-all")
    assert sorted(names(page, ".node")) == ["input", "output", "t"]
    page.focus('.node[data-name="t"]')
    page.keyboard.press("Space")
    assert "t.core" in names(page, ".node")
    assert (press(page, "ArrowLeft"), names(page, ".node:focus")) == (3, ["t"])
    find(page, "t.core.exec")
    assert names(page, ".node.chosen") == ["t.core.exec"]


def test_every_cycle_can_be_reached(show, many):
    page = show(many, "check=agrees&select=box:mirror")
    assert press(page, "Home", "Shift+ArrowRight") == 121
    assert marked(page, "chosen") == "(120, m) -> (m + 2, m)"
    assert press(page, "g", *"200", "Enter", "ArrowLeft") == 199
    assert press(page, "Shift+ArrowLeft") == 122
    assert press(page, "End") == 401
    assert [each.split()[-2] for each in page.locator(".rules li").all_inner_texts()] == [
        "1",
        "1",
        "399",
    ]
    assert page.inner_text(".rules li").endswith("1 firing")
    page.get_by_role("button", name="rule 2", exact=True).click()
    assert press(page) == 121
    # This bar began long before the cycles in view.
    assert page.locator('.row[data-name="timer"] text').all_text_contents() == ["rule 2"]
    assert is_in_view(page, '.row[data-name="mirror"] text')
    assert "121" in page.locator("#ruler text").all_text_contents()
    page.click("#wave-fit")
    assert {"100", "300"} <= {*page.locator("#ruler text").all_text_contents()}
    ruler = page.locator("#ruler svg").bounding_box()
    page.mouse.click(ruler["x"] + ruler["width"] / 2, ruler["y"] + 5)
    assert abs(press(page) - 201) <= 1


def test_dragging_pans_and_selects_nothing(show, many):
    page = show(many, "check=agrees&cycle=200&zoom=50&show=value:mirror.o")
    ruler = page.locator("#ruler svg").bounding_box()
    before = page.text_content("#ruler text")
    page.mouse.move(ruler["x"] + 20, ruler["y"] + 60)
    page.mouse.down()
    page.mouse.move(ruler["x"] + 220, ruler["y"] + 60)
    page.mouse.up()
    assert int(page.text_content("#ruler text")) == int(before) - 4
    assert (press(page), page.inner_text("#subject")) == (200, "")
    page.click(".row:has(.remove) .label")
    page.keyboard.press("Delete")
    assert "show=" not in page.url


def test_a_loop_goes_round(show, many):
    page = show(many, "check=round")
    assert press(page, "ArrowRight") == 6
    assert page.is_visible("#lap")
    assert page.locator("#loop").bounding_box()["x"] == page.locator("#cursor").bounding_box()["x"]
    assert press(page, "ArrowLeft") == 5
    assert not page.is_visible("#lap")


def test_the_address_holds_the_place(show, many):
    page = show(many, "check=agrees")
    page.click('#checks button:has-text("parts")')
    expect(page.locator("#title")).to_contain_text("parts")
    find(page, "t.core.exec.regs@1")
    assert press(page, "ArrowLeft") == 3
    page.click("#radix [value=hex]")
    page.click("#fold-all")
    before = page.inner_text("#cause"), names(page, ".node")
    page.reload()
    page.wait_for_selector(READY)
    assert (page.inner_text("#cause"), names(page, ".node")) == before
    assert (press(page), page.inner_text(".selected .value")) == (3, "0x3")
    page.go_back()
    expect(page.locator("#subject")).to_be_empty()
    page.go_back()
    expect(page.locator("#title")).to_contain_text("agrees")
    show(many, "check=parts&cycle=99&select=value:input/9&show=box:gone&radix=7&zoom=x&panel=%")
    assert (press(page), page.inner_text("#subject")) == (4, "")


def test_it_says_what_was_verified(show, many):
    page = show(many, "check=bounded_overtaking")
    facts = page.locator("#facts li").all_inner_texts()
    assert facts[0].endswith("peterson.hume")
    assert facts[1:4] == ["-D OVERTAKES=0", "schedule superstep", "fairness strong"]
    page.focus("#source")
    page.keyboard.press("Home")
    expect(page.locator("#source mark.replaced")).to_have_text("1")
    assert page.inner_text("#source em.replaced") == "-D OVERTAKES=0"
    facts = show(many, "check=top.few").locator("#facts li").all_inner_texts()
    assert {"--top Core", "cached"} <= {*facts}


@pytest.mark.parametrize(
    ("check", "words"),
    [("wide", "false in cycle 2"), ("runtime", "zero"), ("deadlock", "this box is stuck")],
)
def test_a_label_is_in_view_however_long_its_line(show, many, check, words):
    page = show(many, f"check={check}", width=640)
    assert is_in_view(page, f'figcaption:has-text("{words}")')
    assert page.locator("#cause-body").evaluate("body => body.scrollWidth == body.clientWidth")


def test_a_deadlock_shows_who_is_at_fault(show, many):
    page = show(many, "check=deadlock&panel=network")
    page.click("#network-fit")
    assert "Box digit2 has cin = 0, s = 1, and no rule fits" in page.inner_text("#cause")
    assert names(page, ".node.culprit") == ["digit2"]
    assert names(page, ".node.blocked") == ["tick", "digit0"]
    assert page.text_content('.waiting[data-name="peek(digit2.s)"] text') == "1"
    assert follow(page, "peek(digit2.s)") == "Made by rule 3 of digit2 in cycle 4."


@pytest.mark.parametrize(("file", "rule", "cause"), [("rule", 3, "b.k"), ("guard", 2, "b.n")])
def test_a_box_that_meets_an_error_makes_nothing_and_shows_why(show, erring, file, rule, cause):
    page = show(erring, f"file={file}&check=runtime")
    assert listed(page, "The error comes from") == [f"{cause} = 0"]
    assert "ends this cycle early" in page.inner_text(".notice")
    assert page.text_content('.node[data-name="b"] .caption') == f"error in rule {rule}"
    assert names(page, ".node.blocked") == []
    find(page, "peek(b.n)")
    assert page.inner_text(".origin") == "This is its initial value."
    find(page, "b.s")
    assert f"b meets a run-time error in rule {rule} in cycle 2." in page.inner_text("#cause")


def test_backquotes_spaces_and_final_conditions_are_shown_as_written(show, erring):
    page = show(erring, "file=stuck&check=deadlock")
    assert "Box b has x = (1, '`')" in page.inner_text("#cause p")
    page.evaluate("visit('#file=stuck&check=deadlock&cycle=2&select=box:b')")
    assert listed(page, "It wrote") == ['b.s = "a   b"']
    assert page.evaluate("getComputedStyle(document.querySelector('tspan')).whiteSpace") == "pre"
    press(page, "Escape")
    # A condition that is not the whole check is named.
    assert re.search(r"final conditions in cycle 2\s+b.k == 3 = false", page.inner_text("#cause"))


def test_an_old_address_never_shows_another_files_proof(show, erring):
    page = show(erring, "file=gone&check=deadlock&cycle=1")
    assert (page.inner_text("#title .badge"), press(page)) == ("violated", 2)
    # The next counterexample may be longer, and should open where it fails too.
    assert "cycle=" not in page.url


def test_keys_work_from_the_slider_and_with_alt_gr(show, erring):
    page = show(erring, "file=rule&check=runtime&select=box:b")
    page.focus("#slider")
    assert (press(page, "ArrowLeft", "Escape"), page.inner_text("#subject")) == (1, "")
    page.keyboard.press("Control+Alt+]")
    expect(page.locator("#title")).to_contain_text("deadlock")


def test_a_jump_goes_all_the_way(show, erring):
    """Past a rule that leaves state alone, and one that only turns out to."""
    page = show(erring, "check=long&select=value:b.m")
    page.click("#jump")
    expect(page.locator(".origin")).to_have_text("Made by rule 1 of b in cycle 2.")


def test_keys_act_on_what_has_the_focus(show, many):
    page = show(many, "check=agrees")
    page.click("#source")
    top = page.evaluate("byId('source').scrollTop")
    assert press(page, "ArrowUp", "ArrowLeft") == 401
    page.wait_for_function("top => byId('source').scrollTop < top", arg=top)
    assert "agrees" in page.inner_text("#title")
    page.focus("#checks [aria-current]")
    page.keyboard.press("ArrowUp")
    expect(page.locator("#title")).to_contain_text("adds")
    page.focus("#network")
    assert "stage5" not in names(page, ".node")
    press(page, *["Tab"] * 8, "Enter")
    assert page.inner_text("#subject code") == "stage5"
    assert is_in_view(page, ".node:focus")
    press(page, "Escape", "Shift+Tab")
    assert page.locator("#network-fit:focus").count() == 1


def test_a_narrow_window_keeps_the_trace_and_the_steps_in_view(show, fifo):
    page = show(fifo, "check=in_order", width=640)
    page.click("#menu")
    page.click('#checks button:has-text("fills")')
    expect(page.locator("#title")).to_contain_text("fills")
    assert page.locator("#menu:focus").count() == 1
    page.mouse.wheel(0, 5000)
    assert all(is_in_view(page, each) for each in ("#next", "figcaption", "#ruler", ".row .wave"))
    assert page.evaluate("document.documentElement.scrollWidth") == 640


def test_a_stalled_output_is_not_an_absent_one(show, many):
    page = show(many, "check=stalls&select=value:output")
    assert page.inner_text(".selected .value") == "stalled"
    assert page.inner_text('.row[data-name="output"] .value') == "stalled"
    assert page.text_content('.node.blocked[data-name="output"] tspan') == "stalled"
    assert "stalled" in page.locator('.row[data-name="output"] text').all_text_contents()
    # The box was blocked behind it, and now is neither that nor idle.
    assert page.text_content(".node.box .caption") == "unblocked"
    press(page, "Home")
    assert page.inner_text(".selected .value") == "absent"


def test_long_names_are_whole(show, many):
    page = show(many, "check=wide", width=640)
    for name in (f"b.{LONG}_1", f"b.{LONG}_2"):
        label = page.locator(f'.row[data-name="{name}"] .label').first
        assert label.inner_text().replace("\n", "") == name
        assert label.evaluate(
            "label => label.parentNode.scrollWidth == label.parentNode.clientWidth"
        )
    page.click("#panels [value=network]")
    assert f"{LONG}_2 = 0" in page.text_content('.node[data-name="b"]')


def test_a_verdict_without_a_run_shows_its_text_and_footing(show, fifo):
    text = show(fifo, "check=no_overflow").inner_text("#cause")
    assert re.search(r"owed <= DEPTH.*The proof assumed.*small: input != 3", text, re.DOTALL)
    page = show(fifo, "check=empty")
    assert page.inner_text("#title .badge") == "vacuous"
    assert re.search(r"owed > 9 implies got.*never happens", page.inner_text("#cause"), re.DOTALL)
    assert "fifo" in names(page, ".node")


def test_coverage_and_never_claims(show, fifo):
    page = show(fifo, "check=--coverage")
    assert "4 of 5 rules can fire" in page.inner_text("#cause")
    assert page.inner_text("figcaption") == "rule 2 of outlet"
    assert (marked(page, "doubt"), names(page, ".node.culprit")) == ("_ -> (0, false)", ["outlet"])
    page = show(fifo, "check=claim")
    assert page.inner_text("figcaption").startswith("the claim matches here")
    assert ":: true" in page.inner_text("#source")
    assert re.search(r"owed == 3 = true\s+owed = 0x03", page.inner_text("#cause"))


def test_induction_diagnostics_and_errors(show, many):
    page = show(many, "check=top.few&radix=bin")
    rows = [each.split("\t") for each in page.locator(".induction tr").all_inner_texts()]
    assert rows[0] == ["as a cycle begins", "n", "n + 1 (fails)"]
    assert rows[1:] == [["top.exec.count", "0b10", "0b11"], ["code.valid", "true", "·"]]
    page = show(many, "file=core.hume&check=deadlock")
    assert re.search(
        r"E0601.*box exec.*<here>.*help: mend it", page.inner_text("#cause"), re.DOTALL
    )
    page = show(many, "check=input")
    assert page.inner_text("#facts") == "file bad.harpo [N=2]"
    assert "obj x := ;" in page.inner_text("#source")


def test_text_stays_text_and_numbers_stay_whole(show, many):
    page = show(many, "check=markup", width=1920)
    assert MARKUP in page.inner_text("#cause")
    assert marked(page, "bad") == f"markup: output != {2**64 - 1}"
    assert "<b>.hume" in page.locator("nav h2").all_inner_texts()
    assert page.locator("img").count() == 0
    assert listed(page, "because of") == [f"output = {2**64 - 1}"]


def test_both_colour_schemes_have_contrast(show, many):
    page = show(many, "check=deadlock")
    ratios = """() => { const style = getComputedStyle(document.body);
      const linear = (hex) => ((parseInt(hex.padEnd(2, hex), 16) / 255 + .055) / 1.055) ** 2.4;
      const light = (name) => { const hex = style.getPropertyValue("--" + name).slice(1);
        return hex.match(hex.length > 3 ? /../g : /./g)
          .reduce((sum, each, n) => sum + [.2126, .7152, .0722][n] * linear(each), .05); };
      const inks = ["ink", "soft", "blue", "green", "red", "amber", "violet"];
      const grounds = ["page", "card", ...inks.slice(2).map((each) => each + "-wash")];
      return inks.flatMap((ink) => grounds.map((ground) => light(ground) / light(ink))); }"""
    assert min(page.evaluate(ratios)) >= 4.5
    page.emulate_media(color_scheme="dark")
    assert max(page.evaluate(ratios)) <= 1 / 4.5
    page.emulate_media(color_scheme="light")


def test_a_large_design_and_a_long_run_are_whole_but_not_all_drawn(show, tmp_path):
    report = Page()
    report.run(humec.loads(chain(800, "invariant big: output < 3;")), "big", [offering(3)])
    report.run(
        humec.loads(counter(2**17, "cover long: output == 0;"), "c.hume"), "long", [{}] * 20_000
    )
    address = report.save(tmp_path / "report.html")
    page = show(address)
    find(page, "b777")
    assert is_in_view(page, '.node.chosen[data-name="b777"]')
    assert page.locator("body *").count() < 1000
    follow(page, "b777.x")
    page.click("#jump")
    assert page.inner_text("#subject code") == "input"
    page = show(address, "check=long&cycle=14143&select=value:output")
    assert page.inner_text(".selected .value") == "14142"
    page.click("#wave-fit")
    assert page.locator("body *").count() < 1000


def test_a_list_taller_than_a_browser_allows_and_wires_too_long_to_route(show, many):
    page = show(many, "check=round")
    last = """() => { const host = document.body.appendChild(html("div", {class: "scrolls"}));
      const list = new VirtualList(host, (row) => html("div", {}, `row ${row}`));
      list.setHeights(Array(1000).fill(1e5));
      host.scrollTop = host.scrollHeight;
      list.draw();
      host.remove();
      return list.sheet.lastChild.textContent; }"""
    assert page.evaluate(last) == "row 999"
    stubs = """() => { const nodes = range(0, 500).map(() => ({width: 9, height: 9}));
      const edge = (from, to) => ({from, to, fromY: 0, toY: 0});
      const edges = nodes.slice(1).flatMap((to, n) => [edge(nodes[n], to), edge(nodes[0], to)]);
      layOut(nodes, edges, 9);
      return edges.filter((each) => each.isStub && !each.path.includes("NaN")).length; }"""
    assert page.evaluate(stubs) == 493


def test_past_a_limit_it_says_what_is_left_out(show, tmp_path, monkeypatch):
    monkeypatch.setattr(run_data, "MAX_CHANGES", 100)
    monkeypatch.setattr(report_page, "_MAX_MEGABYTES", 1e-6)
    design, report = humec.loads(counter(999, "cover c: true; invariant i: output < 199;")), Page()
    report.run(design, "c", [{}])
    report.run(design, "i", [{}] * 200)
    address = report.save(tmp_path / "report.html")
    page = show(address)
    first = press(page, "Home")
    assert 100 < first < 200
    assert page.inner_text(".notice").startswith(f"Cycles 1 to {first - 1} are left out")
    assert listed(page, "because of") == [f"output = {first - 1}"]
    follow(page, "output")
    assert "left out" in follow(page, "c.n")
    assert show(address, "check=c").inner_text(".notice").startswith("This run is left out")


# For each run: the text of every signal in every cycle, and those that their origin does not give.
EVERY_VALUE = """async () => {
  const runs = [];
  for (const entry of ENTRIES) {
    const design = new Design(await unpack(entry.group.design));
    const run = new Run(design, await unpack(entry.run));
    const [texts, wrong, cycles] = [{}, [], range(0, run.length)];
    for (const part of [...design.named.values(), ...run.conditions]) {
      texts[part.name] = cycles.map((cycle) => run.has(part, cycle) ? run.text(part, cycle) : null);
      for (const cycle of cycles.filter((each) => run.has(part, each))) {
        const { how, roots, box, first, cycle: then } = originOf(run, part, cycle);
        const leaves = ({ signal }, at) => leavesOf(part).map((leaf) => run.leaf(signal, leaf, at));
        const evaluation = new Evaluation(run, then, box);
        const words = how == "input" ? leaves(first.part, then)
          : roots?.map((root) => evaluation.word(root));
        const differs = (own, leaf) => typeof own != "string" && own !== words[leaf];
        const isUnmade = how == "initial" && part.signal.wire && !run.full.has(part.signal.owner);
        if (isUnmade || words && leaves(part, cycle).some(differs)) wrong.push([part.name, cycle]);
      }
    }
    runs.push([texts, wrong]);
  }
  return runs;
}"""
WATCHED = """data D = A | B (int 3) | C char bool;
box b in (x :: (int 4, word 3)) out (y :: (D, string)) state (n :: int 4)
post n' != n + 1;
match (i, w) when w > 1 ->
    (y = (if w < 4 then B (i as int 3) else C '\\n' (i < n), "is \\"so\\""), n = n + i)
  | _ -> (y = (A, ""));
stream input from "std_in"; stream output to "std_out" may stall; wire b (input) (output);
free f :: D;
ghost g :: D = if past(blocked(b)) && peek(b.n) > b.n then f else g;
invariant p: g == A || fired(b) && full(b.x);"""


def test_values_are_the_traces_and_origins_give_them(show, tmp_path):
    """The page has its own reading of terms, values and wires. The simulator is the reference."""
    designs = [humec.loads(WATCHED), humec.load(ROOT / "tests/programs/operators.hume")]
    designs += [example("fifo.hume", schedule="superstep"), example("cpu/bench.hume")]
    designs += [random_program(seed, wide=True).load() for seed in range(3)]
    report, traces = Page(), []
    for design in designs:
        for check in design._loaded.network.checks[-2:]:
            traces.append((design, report.run(design, check.name, random_steps(design, 25))))
    runs = show(report.save(tmp_path / "report.html")).evaluate(EVERY_VALUE)
    for (design, trace), (texts, wrong) in zip(traces, runs, strict=True):
        assert wrong == []
        network, cycles = design._loaded.network, list(trace.cycles)
        probes = Probes(network)
        subjects = [Subject("ghost", n) for n in user_ghosts(network)]
        subjects += [Subject("free", n) for n in range(len(network.frees))]
        for wire in range(len(network.wires)):
            kinds = ["state"] if wire in probes.state else ["put", "take", "peek"]
            subjects += [Subject(kind, wire) for kind in kinds]
        for probe in map(probes.of, subjects):
            values = map(probe.value, cycles)
            spelt = [None if each is None else spell(probe.shape, each) for each in values]
            assert texts[probe.titles[-1]] == spelt
        for define in network._defines:
            values, shape = values_of(define, trace._frames), shape_of(define.type)
            assert texts[define.name] == [None if v is None else spell(shape, v) for v in values]


def test_firefox(fifo, many, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(fifo)
        tab.click('#cause [data-name="fifo.oldest"] .link')
        tab.click('#cause [data-name="fifo.slots@3"] .link')
        assert tab.text(".origin") == "Made by rule 1 of fifo in cycle 3."
        assert tab.text("#source mark.chosen").startswith("(item = x, request = _)")
        tab.press("Home")
        tab.open(tab.evaluate("location.href"), width=640)
        assert (tab.text("#subject code"), tab.text(".origin")) == (
            "fifo.slots@3",
            "This is its initial value.",
        )
        assert (
            tab.evaluate(
                "document.querySelector('.row[aria-selected=true]').getBoundingClientRect().bottom"
            )
            < 800
        )
        tab.open(f"{many}#check=adds&radix=hex", width=1920)
        tab.press("/", *"stage37", "Enter")
        assert f"0x{3 << 36:016x}" in tab.text("#cause")
        tab.click(".node.chosen .name")
        tab.press("Tab", "Enter")
        assert tab.text("#subject code") == "stage38"
        assert tab.evaluate("performance.getEntriesByType('resource')") == []
        assert tab.problems == []
        assert all(each.startswith((fifo, many)) for each in tab.requests)
