"""The HTML report, in a real browser."""

import pytest
from playwright.sync_api import expect

import humec
from humec._reports import page as report_page
from humec._reports.saving import save
from humec._runtime.paths import FileUses
from humec._verify.outcome import Outcome
from support.reports import CORE, bench, chain, chromium, copier, counter


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser.new_context(viewport={"width": 1400, "height": 860})


@pytest.fixture
def show(browser, tmp_path):
    page, problems, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    address = (tmp_path / "report.html").as_uri()

    def show(text, only=None, name="p.hume", engine="abc"):
        design = humec.loads(text, name)
        results = humec.verify(design, engine=engine, only=only)
        outcome = Outcome({design._loaded: ()}, [(design._loaded, each) for each in results])
        save(tmp_path, None, outcome, FileUses())
        page.goto(address)
        return page

    yield show
    page.close()
    assert (problems, requests) == ([], [address])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#cycle")


def names(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(each => each.dataset.name)")


def test_stepping_through_a_deadlock(show, pytestconfig):
    text = (pytestconfig.rootpath / "tests/programs/counter_stuck.hume").read_text()
    page = show(text, ["deadlock"])
    assert press(page) == "Cycle 9 of 9"
    assert "Box `digit2` has cin = 0, s = 1, and no rule fits" in page.inner_text("#explanation")
    assert names(page, ".node.culprit") == ["digit2"]
    assert names(page, ".node.blocked") == ["tick", "digit0"]
    assert page.text_content('.waiting[data-name="peek(digit2.s)"] text') == "1"
    assert press(page, "Home") == press(page, "ArrowLeft") == "Cycle 1 of 9"
    assert len(names(page, ".node.fired")) == 5
    assert press(page, *["ArrowRight"] * 3) == "Cycle 4 of 9"
    assert page.text_content('.node[data-name="output"] .value') == "4"
    page.click('.node[data-name="digit0"]')
    assert page.inner_text("#rule") == "digit0, rule 4: (1, 1) -> (0, 0, 1)"
    marked = page.locator("#source div", has_text="◂ digit0").locator("mark")
    expect(marked).to_have_text("(1, 1) -> (0, 0, 1)")
    expect(marked).to_be_in_viewport()
    assert press(page, "End", "ArrowRight") == "Cycle 9 of 9"


def test_a_long_loop_is_folded_and_goes_round(show):
    page = show(counter(1000, "property p: eventually always output == 0;"), ["p"], engine="spin")
    assert "Showing 300 of 1,000 cycles" in page.inner_text("#omitted")
    assert press(page, "ArrowRight") == "Cycle 501 of 1,000, in the loop"
    assert page.get_attribute(".traces .loop", "x") == page.get_attribute(".traces .cursor", "x")
    assert page.locator(".traces .gap").count() == 2
    assert page.inner_text('.names [title="output"] b') == "500"


def test_a_large_design_is_drawn_around_the_check(show):
    page = show(chain(200, "invariant small: b100.y < 3;"), ["small"])
    assert "Showing 20 of 200 boxes" in page.inner_text("#omitted")
    expect(page.locator('.node[data-name="b100"]')).to_be_in_viewport()
    assert len(names(page, ".node.elsewhere")) == 2
    assert "b100.y < 3" in page.inner_text("#source mark.broken")


def test_text_stays_text_and_numbers_stay_whole(show):
    markup = "</script><img src=x><!-- $data &lt;"
    text = copier(f"invariant small: output != {2**64 - 1}; -- {markup}", "word 64")
    page = show(text, ["small"], name="<b>.hume")
    assert markup in page.inner_text("#source")
    assert page.inner_text("nav h4") == "<b>.hume"
    assert page.locator("img").count() == 0
    assert page.inner_text('.names [title="output"] b') == str(2**64 - 1)


def test_verdicts_without_traces(show):
    page = show(copier("property empty: always (b.x != b.y implies eventually output == 0);"))
    assert page.inner_text("#summary") == "1 vacuous, 1 holds"
    assert page.inner_text("#title .badge") == "vacuous"
    assert "never happens" in page.inner_text("#remarks")
    page.keyboard.press("ArrowUp")
    assert page.inner_text("#title").split() == ["holds", "deadlock"]
    expect(page.locator("#panels")).to_be_hidden()


def test_counterexamples_get_the_room_first(show, monkeypatch):
    monkeypatch.setattr(report_page, "_PICTURE_BYTES", 1)
    page = show(copier("cover c: output == 1; invariant i: output < 3;"), ["c", "i"])
    expect(page.locator("#panels")).to_be_visible()
    page.keyboard.press("ArrowUp")
    assert "not drawn" in page.inner_text("#omitted")


def test_a_design_from_parts_shows_its_files_state_and_fields(show, tmp_path):
    (tmp_path / "<i>.hume").write_text(CORE)
    text = bench("invariant p: t.y.value + t.core.exec.count < 9;", 'import "<i>.hume";')
    page = show(text, ["p"], name=str(tmp_path / "p.hume"))
    main, part = page.locator("#source article").all()
    assert part.locator("h4").inner_text().endswith("<i>.hume")
    assert main.locator("mark").all_inner_texts() == ["p: t.y.value + t.core.exec.count < 9"]
    (rule,) = part.locator("mark").all_inner_texts()
    assert rule.startswith("(u = u) when u.valid ->")
    assert sorted(names(page, ".node")) == ["input", "output", "t.core.exec"]
    assert page.locator("#network .wire path").count() == 2
    assert "count = 2" in page.text_content(".node.box")
    assert page.inner_text('.names [title="t.core.exec.count"] b') == "2"
    assert page.inner_text('.names .read[title^="t.y.value = "] b') == "7"
    assert page.inner_text('.names [title="input.value"] b') == "7"
    assert page.inner_text("#omitted") == ""
