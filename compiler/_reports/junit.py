"""Results as JUnit XML."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .._design.loaded import LoadedDesign
from .._source.diagnostic import HumecError
from .._source.render import printable
from .._verify.outcome import Combination, Outcome, titled
from .._verify.results import Result
from .wording import error_file, plain, remarks, status, title, trace_text


def junit_xml(outcome: Outcome) -> str:
    cases = [_error_case(*each) for each in outcome.errors]
    cases += (_case(outcome.title(design), design, result) for design, result in outcome.results)
    by_file: dict[str, list[Element]] = {}
    for case in cases:
        by_file.setdefault(case.attrib["classname"], []).append(case)
    root = Element("testsuites", _totals("humec", cases))
    for file, members in by_file.items():
        SubElement(root, "testsuite", _totals(file, members)).extend(members)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _totals(name: str, cases: Sequence[Element]) -> dict[str, str]:
    return {
        "name": name,
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
        "time": f"{sum(float(case.attrib['time']) for case in cases):.3f}",
    }


def _case(suite: str, design: LoadedDesign, result: Result) -> Element:
    file, time = printable(suite), f"{result.seconds:.3f}"
    case = Element("testcase", classname=file, name=title(result), time=time)
    lines = remarks(result) + ([trace_text(design, result.trace)] if result.trace else [])
    text = "\n".join(lines)
    if result.exit_code:
        tag = "failure" if result.verdict == "violated" else "error"
        message = f"{title(result)} is {status(result)}"
        SubElement(case, tag, type=status(result), message=message).text = text
    elif text:
        SubElement(case, "system-out").text = text
    return case


def _error_case(error: HumecError, combination: Combination) -> Element:
    suite = printable(titled(error_file(error), combination))
    case = Element("testcase", classname=suite, name="input", time="0.000")
    text = plain(str(error))
    SubElement(case, "error", type="input", message=text.partition("\n")[0]).text = text
    return case
