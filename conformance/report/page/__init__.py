"""The single-file HTML format. Its script builds the page from data, using only text nodes."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from conformance.model.legs import Leg, TranscriptEntry
from conformance.report import readiness, summary
from conformance.report.model import CaseResult, Report, Verdict
from conformance.report.summary import Cause, escape_unprintable

_PAGE_DIRECTORY = Path(__file__).parent
_JSON_LINE_PATTERN = re.compile(r"^(?P<prefix>(data: ?)?)(?P<json>[{\[].*)$", re.MULTILINE)


def render_html(report: Report) -> str:
    """Render `report` as a self-contained HTML page."""
    page, style, script = (
        (_PAGE_DIRECTORY / name).read_text(encoding="utf-8")
        for name in ("page.j2", "page.css", "page.js")
    )
    # Escape every "<", so that the data cannot close its script element.
    data = msgspec.json.encode(_build_page_data(report)).decode().replace("<", "\\u003c")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(page)
        .render(
            report=report,
            name=summary.format_gateway_name(report),
            status=summary.format_status(report),
            notices=[
                escape_unprintable(text)
                for text in (*summary.list_problems(report), *report.notices)
            ],
            stray_calls={
                escape_unprintable(call): count for call, count in report.stray_calls.items()
            },
            provisional=summary.PROVISIONAL_NOTICE
            if any(case.provisional for case in report.cases)
            else None,
            clients=readiness.list_clients(report.readiness),
            readiness_rows=readiness.group_rows(report.readiness),
            readiness_legend=readiness.LEGEND,
            escape_unprintable=escape_unprintable,
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=data,
        )
    )


def _build_page_data(report: Report) -> dict[str, Any]:
    causes = [
        *summary.list_causes(report, summary.VIOLATION_VERDICTS),
        *summary.list_errors(report),
    ]
    return {
        "legs": list(Leg),
        "verdicts": summary.list_verdicts(report.cases),
        "wires": list(summary.group_by_wire(report.executed_cases)),
        "causes": [_serialize_cause(cause) for cause in causes],
        "cases": [_serialize_case(report, case) for case in report.cases],
    }


def _serialize_cause(cause: Cause) -> dict[str, Any]:
    cases = [escape_unprintable(case.id) for case in cause.cases]
    return {
        "id": escape_unprintable(cause.id),
        "rule": escape_unprintable(cause.rule),
        "cases": cases,
    }


def _serialize_case(report: Report, case: CaseResult) -> dict[str, Any]:
    is_detailed = case.verdict in (*summary.VIOLATION_VERDICTS, Verdict.ERROR)
    return {
        "id": escape_unprintable(case.id),
        "topic": escape_unprintable(case.topic),
        "wire": summary.format_wire_label(case),
        "level": case.level,
        "verdict": case.verdict,
        "requirements": case.requirements,
        "note": escape_unprintable(case.note or ""),
        "fields": summary.build_case_fields(report, case) if is_detailed else None,
        "transcript": [_serialize_entry(entry) for entry in case.transcript],
    }


def _serialize_entry(entry: TranscriptEntry) -> dict[str, Any]:
    return {
        "leg": entry.leg,
        "title": escape_unprintable(entry.title),
        "headers": [
            escape_unprintable(f"{name}: {value}") for name, value in entry.headers.items()
        ],
        "parts": [escape_unprintable(_indent_json(part)) for part in entry.parts],
        "marked": entry.marked,
        "scripted": entry.scripted,
    }


def _indent_json(part: str) -> str:
    """Indent each line of `part` that is JSON or an SSE data field, without changing any value."""
    return _JSON_LINE_PATTERN.sub(_format_json_match, part)


def _format_json_match(match: re.Match[str]) -> str:
    try:
        return match["prefix"] + msgspec.json.format(match["json"], indent=2)
    except msgspec.DecodeError, RecursionError:
        return match[0]
