"""The HTML report, in a real Chromium."""

import shutil
from pathlib import Path

import pytest

from conformance.report.page import render_html
from conformance.tests.reports.samples import build_case, build_injection_report, build_report

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        names = ("chromium", "chromium-browser", "google-chrome", driver.chromium.executable_path)
        if not (program := next(filter(None, map(shutil.which, names)), None)):
            pytest.skip("there is no Chromium; `playwright install chromium` fetches one")
        # Disable name resolution, so that the browser's background requests fail.
        yield driver.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def report_opener(browser):
    """A function that opens a report. The page must log no errors and load no other resource."""
    page, errors, path = browser.new_page(), [], Path("report.html").absolute()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or errors.append(request.url))

    def open_report(report):
        path.write_text(render_html(report))
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert errors == []


def build_large_report():
    """Return 5,000 cases. One contract in five fails on google, the last as a `must`."""
    return build_report(*(
        build_case(
            f"topic{index // 10}.rule{index}[{wire}-{variant}]",
            "fail" if index % 5 == 4 and wire == "google" else "pass",
            "must" if index == 99 else "should",
        )
        for index in range(100)
        for wire in ("anthropic", "google")
        for variant in range(25)
    ))  # fmt: skip


def test_failures_are_grouped_and_filterable(report_opener):
    page = report_opener(build_large_report())

    expect(page.locator("#totals")).to_have_text("4,500 pass500 fail")
    expect(page.locator(".cause")).to_have_count(20)
    expect(page.locator(".cause").first).to_contain_text("topic9.rule99")
    page.get_by_label("topic3 on google: 200 / 250").click()
    expect(page.locator(".cause summary code")).to_have_text(["topic3.rule34", "topic3.rule39"])
    page.get_by_role("combobox", name="Level").select_option("must")
    expect(page.locator("#causes")).to_have_text("None match the filters.")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".cause")).to_have_count(20)


def test_legs_are_side_by_side_with_marked_event_visible(report_opener):
    page = report_opener(build_report(build_case("a.one[google]")))

    expect(page.locator(".entry")).to_have_count(4)
    boxes = [entry.bounding_box() for entry in page.locator(".entry").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert [box["x"] for box in boxes] == sorted({box["x"] for box in boxes})
    page.locator(".legs").scroll_into_view_if_needed()
    expect(page.locator(".marked")).to_have_text("offender a completed turn")
    expect(page.locator(".marked")).to_be_in_viewport()


def test_page_is_keyboard_navigable(report_opener):
    page = report_opener(build_large_report())

    for key in ("Tab", "Tab", "ArrowDown", "ArrowRight", "Enter", "/"):
        page.keyboard.press(key)
    page.keyboard.type("rule9[")
    expect(page.locator(".cause[open] > summary code")).to_have_text(["topic0.rule9"])
    for key in (*["Tab"] * 7, "ArrowDown"):
        page.keyboard.press(key)

    expect(page.locator(".repeat")).to_contain_text("topic0.rule9[google-1]")


def test_theme_follows_system(report_opener):
    page = report_opener(build_report(build_case("a.one[google]", "pass")))

    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 26)")


def test_gateway_output_is_not_parsed_as_html(report_opener):
    page = report_opener(build_injection_report())

    for summary in page.locator(".cause > summary").all():
        summary.click()

    expect(page.locator(".marked")).to_contain_text(r"\x1b[2J")
    expect(page.locator(".marked")).to_contain_text("</script></details>]]><img src=x")
    expect(page.locator("img")).to_have_count(0)
    assert page.title() != "run"


def test_only_http_source_becomes_link(report_opener):
    report = build_report(build_case("a.one[anthropic]"))
    report.contracts["a.one"].sources = ["https://example.test/spec", "javascript:alert(1)"]

    page = report_opener(report)
    page.evaluate("document.querySelectorAll('details').forEach((view) => { view.open = true })")

    expect(page.locator("dd.source")).to_contain_text("javascript:alert(1)")
    expect(page.locator("dd.source a")).to_have_attribute("href", "https://example.test/spec")
