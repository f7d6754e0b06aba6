"""Results as JUnit XML."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .._design.loaded import LoadedDesign
from .._explain.display import PLAIN, Display
from .._source.diagnostic import HumecError
from .._source.render import printable
from .._verify.outcome import Combination, Outcome, titled
from .._verify.results import Result
from .wording import error_file, plain, remarks, status, title, trace_text


def junit_xml(outcome: Outcome, display: Display = PLAIN) -> str:
    """A suite for each file, or for each size of one in a sweep's order."""
    sizes = {
        (file, size): each for file, loads in outcome.sizes.items() for size, each in loads.items()
    }
    file_of = {each: file for (file, _), each in sizes.items() if isinstance(each, HumecError)}
    suites: dict[tuple[str, Combination], list[Element]] = {key: [] for key in sizes}
    for error, size in outcome.errors:
        key = file_of.get(error) or error_file(error), size
        suites.setdefault(key, []).append(_error_case(error))
    for design, result in outcome.results:
        size = outcome.designs[design]
        suites.setdefault((result.file, size), []).append(_case(design, size, result, display))
    root = Element("testsuites", _totals("humec", list(chain(*suites.values()))))
    root.extend(_suite(file, size, cases) for (file, size), cases in suites.items() if cases)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(file: str, size: Combination, cases: Sequence[Element]) -> Element:
    name = printable(titled(file, size))
    suite = Element("testsuite", _totals(name, cases))
    if size:
        SubElement(suite, "properties").extend(
            Element("property", name=printable(constant), value=printable(value))
            for constant, value in size
        )
    for case in cases:
        case.attrib = {"classname": name, **case.attrib}
        suite.append(case)
    return suite


def _totals(name: str, cases: Sequence[Element]) -> dict[str, str]:
    return {
        "name": name,
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
        "time": f"{sum(float(case.attrib['time']) for case in cases):.3f}",
    }


def _case(design: LoadedDesign, size: Combination, result: Result, display: Display) -> Element:
    case = Element("testcase", name=title(result), time=f"{result.seconds:.3f}")
    lines = remarks(result) + ([trace_text(design, result.trace, display)] if result.trace else [])
    text = "\n".join(lines)
    if result.exit_code:
        tag = "failure" if result.verdict == "violated" else "error"
        message = f"{printable(titled(title(result), size))} is {status(result)}"
        SubElement(case, tag, type=status(result), message=message).text = text
    elif text:
        SubElement(case, "system-out").text = text
    return case


def _error_case(error: HumecError) -> Element:
    case = Element("testcase", name="input", time="0.000")
    text = plain(str(error))
    SubElement(case, "error", type="input", message=text.partition("\n")[0]).text = text
    return case
