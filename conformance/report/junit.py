"""The JUnit XML format. A test fails exactly when its case fails the run."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.report import summary
from conformance.report.model import CaseResult, Report, Verdict
from conformance.report.summary import escape_unprintable, truncate_line
from conformance.report.terminal import format_case_text

_TAGS_BY_COUNT_ATTRIBUTE = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


def render_junit(report: Report) -> str:
    """Render `report` as JUnit XML."""
    root = Element("testsuites", name=summary.format_gateway_name(report), time=str(report.seconds))
    # Readiness is not a test: the cases behind it are already counted.
    if report.readiness:
        properties = SubElement(SubElement(root, "testsuite", name="readiness"), "properties")
        for cell in report.readiness:
            value = escape_unprintable("; ".join([cell.status, *cell.causes]))
            SubElement(properties, "property", name=f"{cell.client} on {cell.wire}", value=value)
    for wire, cases in summary.group_by_wire(report.cases).items():
        suite = SubElement(root, "testsuite", name=wire, timestamp=report.started)
        suite.extend(_build_test_element(report, case) for case in cases)
    problems = summary.list_problems(report)
    if problem := "\n".join(problems or ([] if report.has_verdicts else ["No case was judged."])):
        suite = SubElement(root, "testsuite", name="wireproof", timestamp=report.started)
        test = SubElement(suite, "testcase", classname="wireproof", name="run")
        SubElement(test, "error", message=truncate_line(problem, 300)).text = escape_unprintable(
            problem
        )
    for element in (root, *root):
        for attribute, tag in _TAGS_BY_COUNT_ATTRIBUTE.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _build_test_element(report: Report, case: CaseResult) -> Element:
    names = {"classname": escape_unprintable(case.contract), "name": escape_unprintable(case.id)}
    test = Element("testcase", names, time=str(case.seconds))
    failure = case.failure
    message = f"expected {failure.expected}; saw {failure.seen}" if failure else case.note or ""
    if case.id in report.stale_baseline:
        SubElement(test, "failure", type="stale", message=format_case_text(report, case))
    elif report.is_run_failure(case) or case.verdict is Verdict.ERROR:
        tag = "error" if case.verdict is Verdict.ERROR else "failure"
        element = SubElement(test, tag, type=str(case.level), message=truncate_line(message, 300))
        element.text = format_case_text(report, case)
    elif case.verdict is not Verdict.PASS:
        SubElement(
            test, "skipped", message=truncate_line(f"{case.verdict} ({case.level}): {message}", 300)
        )
    return test
