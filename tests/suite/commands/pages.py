"""Uses the pages that pages.rs wrote, as a teacher and a student would."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

FOLDER = Path(sys.argv[1])
STUDENTS = "#students tbody tr:not([hidden]) th"
GRID = ".grid .rows > div:not([hidden]) > span"


def visit(page: Page, path: str, width: int = 1280) -> None:
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((FOLDER / path).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    name = path.replace("/", "-").removesuffix(".html")
    page.screenshot(path=FOLDER / f"{name}-{width}.png", full_page="assignment" not in path)


def small_class(page: Page) -> None:
    visit(page, "5/index.html")
    expect(page.locator("#attention")).to_contain_text("secret/07 (4 of 5) and 3 more")
    expect(page.locator("#attention")).to_contain_text("not on the roster")
    expect(page.locator(".flag")).to_have_text("Identical to Student 001")
    bars = page.locator("#distribution .column")
    expect(bars).to_have_text(["", "1", "", "1", "", "1", "", "1", "", "", "1"])
    expect(page.locator("#causes b")).to_have_text(["3", "1"])

    page.get_by_role("button", name="Score").press("Enter")
    by_score = [f"Student 00{number}" for number in (4, 3, 2, 1, 5)]
    expect(page.locator(STUDENTS)).to_have_text(by_score)
    expect(page.locator(GRID)).to_have_text(by_score)
    page.keyboard.press("Enter")
    expect(page.locator(STUDENTS)).to_have_text(by_score[::-1])

    page.get_by_role("button", name="more CPU time").click()
    expect(page.locator(STUDENTS)).to_have_text(["Student 004"])
    page.get_by_role("button", name="more CPU time").click()
    # The note on the second student has this name too.
    page.locator("#search").fill("student 001")
    expect(page.locator(STUDENTS)).to_have_text(["Student 001"])
    page.get_by_role("link", name="Student 001").click()
    expect(page.locator(".source li")).not_to_have_count(0)
    expect(page.locator("img")).to_have_count(0)
    page.get_by_role("link", name="own page").click()
    expect(page.locator(".private")).to_have_count(0)
    expect(page).to_have_title("pots: Student 001")
    page.go_back()
    page.go_back()
    expect(page.locator("#search")).to_have_value("student 001")
    expect(page.locator(STUDENTS)).to_have_text(["Student 001"])


def large_class(page: Page) -> None:
    visit(page, "1000/index.html")
    expect(page.locator(GRID)).to_have_count(1000)
    page.locator("#search").fill("STÜDENT 4917")
    expect(page.locator(GRID)).to_have_text(["Student 917"])
    expect(page.locator("#shown")).to_have_text("1 of 1000")
    cell = page.locator(".rows > div:not([hidden]) i.WA").last
    cell.hover()
    expect(cell).to_have_attribute("title", "Student 917, secret/49: WA")


def assignment(page: Page) -> None:
    visit(page, "assignment/index.html")
    expect(page.locator(".grid")).to_have_count(5)
    page.get_by_role("button", name="jugs").click()
    expect(page.locator(STUDENTS).first).to_have_text("Student 004")
    page.locator("#search").fill("soren")
    expect(page.locator(STUDENTS)).to_have_text(["Søren Example"])
    visit(page, "assignment/feedback/1.html")
    expect(page.locator(".problem bdi").nth(1)).to_have_text("jugs")


def printed(page: Page) -> None:
    page.set_viewport_size({"width": 690, "height": 800})
    page.goto((FOLDER / "assignment/index.html").as_uri())
    page.emulate_media(media="print")
    assert page.locator(".notes").first.evaluate("it => it.offsetWidth") > 150
    assert page.locator("#students").evaluate("it => it.offsetWidth") < 690
    page.pdf(path=FOLDER / "class.pdf", page_ranges="1-4")
    page.emulate_media(media="screen")
    command = ["pdftotext", "-f", "3", "-l", "3", FOLDER / "class.pdf", "-"]
    assert "Notes" in subprocess.check_output(command, text=True)


def several_programs(page: Page) -> None:
    visit(page, "run.html", width=360)
    expect(page.locator("#overview a")).to_have_count(3)
    expect(page.locator("#program-1 .tests .SKIPPED")).to_have_count(1)
    assert page.evaluate("[...document.querySelectorAll('pre')].every(it => it.scrollWidth <= it.clientWidth)")


def feedback(page: Page) -> None:
    visit(page, "5/feedback/1.html")
    amounts = page.locator(".amount")
    expect(amounts).to_have_text(["3", "0", "0", "5"])
    page.get_by_role("slider").press("ArrowRight")
    expect(amounts).to_have_text(["0", "3", "3", "2"])
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_have_text(["POUR(1,2)", "ended after 6 steps"])
    expect(amounts).to_have_text(["0", "4", "3", "4"])
    page.keyboard.press("Home")
    page.get_by_role("button", name="Back").click()
    expect(amounts).to_have_text(["0"] * 4)

    page.emulate_media(media="print")
    expect(page.get_by_role("slider")).to_be_hidden()
    steps = page.locator(".picture .scroll")
    assert steps.evaluate("list => list.scrollHeight <= list.clientHeight")
    page.pdf(path=FOLDER / "feedback.pdf")
    page.emulate_media(media="screen")


def phone(page: Page) -> None:
    for path in ("5/index.html", "assignment/index.html"):
        visit(page, path, width=360)
        score = page.locator("#students .score").first
        assert score.evaluate("it => it.getBoundingClientRect().right") < 360
    visit(page, "5/review/1.html", width=360)
    visit(page, "5/feedback/1.html", width=360)


def hostile_text(page: Page) -> None:
    for path in ("hostile/feedback/1.html", "hostile/index.html"):
        visit(page, path)
        expect(page.locator("h1")).to_contain_text("</script><img src=x")
        expect(page.locator("img")).to_have_count(0)
        assert "\u202e" not in page.content()
    assert page.locator("a").first.evaluate("link => link.protocol") == "file:"


def foreign_script(page: Page) -> None:
    """The policy stops a script even if one got into a page."""
    text = (FOLDER / "5/index.html").read_text()
    planted = text.replace("<body>", "<body><script>document.title = 'run'</script>")
    (FOLDER / "planted.html").write_text(planted)
    page.goto((FOLDER / "planted.html").as_uri())
    expect(page).to_have_title("pots: grades")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(reduced_motion="reduce")
    # A busy machine is slow, not wrong.
    tab.set_default_timeout(120_000)
    expect.set_options(timeout=60_000)
    complaints: list[str] = []
    requests: list[str] = []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(error.message))
    tab.on("request", lambda request: requests.append(request.resource_type))
    checks = (small_class, large_class, assignment, printed, several_programs)
    for check in (*checks, feedback, phone, hostile_text):
        check(tab)
    assert not complaints, complaints
    assert set(requests) == {"document"}, requests
    foreign_script(tab)
