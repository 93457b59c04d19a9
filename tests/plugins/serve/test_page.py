"""The playground, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import serving

import zoo_core

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=alert(1)><b>so</b> good"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 360, "height": 640})
    errors, hosts = [], set()
    page.on("pageerror", errors.append)
    page.on("request", lambda request: hosts.add(request.url.split(":")[1]))
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not errors and hosts == {"//127.0.0.1"}
    page.close()


def test_changed_letters_are_marked_as_one_types(page, url):
    page.goto(f"{url}/#truecase")
    page.locator("textarea").fill("")
    page.locator("textarea").press_sequentially("we 🙂 met nasa in oslo")
    expect(page.locator("#result mark")).to_have_text(["W", "NASA", "O"])


def test_chances_and_telling_phrases(page, url):
    page.goto(f"{url}/#sentiment")
    page.locator("textarea").fill("🙂 We came at six. The food was awful.")
    expect(page.locator(".chance").first).to_contain_text("negative")
    expect(page.locator("progress")).to_have_count(3)
    expect(page.locator("mark").last).to_have_text("The food was awful.")


def test_titles_by_keyboard_alone(page, url):
    page.goto(url)
    expect(page.get_by_role("radio", name="truecase")).to_be_checked()
    for key in ("Tab", "ArrowRight", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("Sparse")
    page.keyboard.press("Tab")
    page.keyboard.type("3")
    expect(page.locator("li")).to_contain_text(["Sparse"] * 3)
    expect(page.locator("li")).to_have_count(3)
    page.keyboard.type("0000")
    expect(page.get_by_role("alert")).to_contain_text("times the work")


def test_a_conversation_keeps_its_history(page, url):
    chat, turns = zoo_core.load("chat"), []
    page.goto(f"{url}/#chat")
    for prompt in ("Do you like jazz?", "Why?"):
        page.get_by_label("Say something").fill(prompt)
        page.keyboard.press("Enter")
        turns += [prompt, chat(prompt, history=turns)]
        expect(page.locator("#result p")).to_have_text(turns)
    page.get_by_text("Start again").click()
    expect(page.locator("#result p")).to_have_count(0)


@pytest.mark.parametrize("name", ["truecase", "sentiment", "titles", "chat"])
def test_text_is_never_markup(page, url, name):
    page.goto(f"{url}/#{name}")
    page.locator("#view :is(textarea, input)").first.fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_contain_text(MARKUP, ignore_case=True)
    expect(page.locator("img, b")).to_have_count(0)


def test_a_third_partys_task_behind_a_token_in_the_dark(page, toy_model):
    with serving(toy_model, "--token", "sesame") as (_, url):
        page.emulate_media(color_scheme="dark")
        page.goto(url)
        page.get_by_label("token").fill("sesame")
        page.keyboard.press("Enter")
        page.locator("textarea").fill("bbbb")
        page.get_by_text("Options").click()
        page.get_by_label("shout").check()
        expect(page.locator("pre")).to_contain_text('"label": "B"')
        expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")
