import gzip

import pytest
from playwright.sync_api import expect

from kb import starter
from kb.models import Product
from kb.models.watches import System

ROUTE_TABLE = starter.records()[0].symptoms[0].text
ON_4_9 = f"DEBUG OpenShift Installer 4.9.17\n{ROUTE_TABLE}"
VERDICT = ".match .notice"


@pytest.fixture
def home(page):
    starter.load()
    page.goto("/")
    return page


def paste(page, text):
    page.get_by_label("An error, a log").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".summary > h2")).to_be_focused()


def drop(page, **files):
    transfer = page.evaluate_handle(
        """files => {
          const transfer = new DataTransfer();
          for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], `${name}.log`));
          return transfer;
        }""",
        files,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def check(page, version):
    page.get_by_label("Your version").fill(version)
    page.keyboard.press("Enter")


def test_paste_copy_open_the_bug_and_come_back(open_page, assert_accessible):
    starter.load()
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/")
    assert_accessible(page)

    paste(page, ROUTE_TABLE)
    expect(page).to_have_title("This is a known bug · Known Bugs")
    expect(page.locator(".match mark", has_text="route_table").first).to_be_visible()

    check(page, "4.11.20")
    expect(page.locator(VERDICT)).to_contain_text("Possible regression")
    assert_accessible(page)

    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert "RHSA-2022:6103" in page.evaluate("navigator.clipboard.readText()")

    page.get_by_role("button", name="Reply for the customer").click()
    assert_accessible(page)
    page.get_by_role("button", name="Copy the reply").click()
    expect(page.get_by_role("dialog").get_by_role("button", name="Copied")).to_be_visible()
    assert "4.11.20, should already have the fix" in page.evaluate("navigator.clipboard.readText()")
    page.keyboard.press("Escape")

    page.locator(".match h3 a").click()
    expect(page.get_by_role("heading", name="From fix to release")).to_be_visible()
    assert_accessible(page)

    page.go_back()
    expect(page.locator(VERDICT)).to_contain_text("Possible regression")


@pytest.mark.parametrize("how", ["pasted", "dropped", "example"])
def test_reload_keeps_the_answer_and_a_corrected_version(home, how):
    {
        "pasted": lambda: paste(home, ON_4_9),
        "dropped": lambda: drop(home, install=ON_4_9),
        "example": lambda: home.get_by_role("link", name="A known error").click(),
    }[how]()
    expect(home.locator(VERDICT)).to_contain_text("4.9.17: affected")
    check(home, "4.11.20")
    expect(home.locator(VERDICT)).to_contain_text("4.11.20: fixed")

    home.reload()
    expect(home.locator(VERDICT)).to_contain_text("4.11.20: fixed")
    expect(home.get_by_label("Your version")).to_have_value("4.11.20")
    assert "route_table" not in home.url


def test_a_saved_system_is_one_click(page, sign_in, add_user):
    starter.load()
    sign_in(page, user := add_user())
    System.objects.create(owner=user, name="prod-eu", product=Product.objects.named("OCP"), version="4.9.17")
    page.goto("/")
    expect(page.get_by_role("link", name="prod-eu")).to_be_visible()
    paste(page, ROUTE_TABLE)
    page.get_by_role("button", name="prod-eu").click()
    expect(page.locator(VERDICT)).to_contain_text("4.9.17: affected")
    page.reload()
    expect(page.locator(VERDICT)).to_contain_text("4.9.17: affected")
    check(page, "4.11.20")
    expect(page.locator(VERDICT)).to_contain_text("Possible regression")


def test_back_and_forward_walk_through_the_pastes(home):
    paste(home, ROUTE_TABLE)
    paste(home, "panic: the teapot is empty")
    home.go_back()
    expect(home.get_by_role("heading", name="This is a known bug")).to_be_visible()
    expect(home.locator("#text")).to_have_value(ROUTE_TABLE)
    home.go_forward()
    expect(home.get_by_role("heading", name="No known bug matches")).to_be_visible()
    home.go_back()
    home.go_back()
    expect(home.get_by_role("link", name="A known error")).to_be_visible()
    expect(home.locator("#text")).to_have_value("")


def test_a_field_that_an_extension_has_styled_breaks_no_content_policy(home):
    """The page's fixture fails on the console's complaint."""
    paste(home, ROUTE_TABLE)
    home.get_by_label("Your version").evaluate("field => field.style.caretColor = 'red'")
    check(home, "4.9.17")
    expect(home.locator(VERDICT)).to_contain_text("4.9.17: affected")


def test_a_paste_outside_the_box_is_a_new_question(home):
    paste(home, "panic: the teapot is empty")
    home.context.grant_permissions(["clipboard-read", "clipboard-write"])
    home.evaluate("text => navigator.clipboard.writeText(text)", ROUTE_TABLE)
    home.keyboard.press("Control+v")
    expect(home.get_by_role("heading", name="This is a known bug")).to_be_visible()
    expect(home.locator("#text")).to_have_value(ROUTE_TABLE)


def test_the_match_link_starts_afresh(home):
    paste(home, ROUTE_TABLE)
    home.get_by_role("link", name="Match", exact=True).click()
    expect(home.get_by_role("link", name="A known error")).to_be_visible()
    expect(home.locator("#text")).to_have_value("")


def test_the_next_person_at_the_tab_is_not_shown_the_answer(page, sign_in, add_user):
    starter.load()
    sign_in(page, add_user())
    page.goto("/")
    drop(page, install=ROUTE_TABLE)
    expect(page.locator(".match")).to_be_visible()
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_role("link", name="A known error")).to_be_visible()
    expect(page.locator(".match")).to_have_count(0)


def test_a_dropped_file_replaces_the_paste_and_its_version(home):
    paste(home, ROUTE_TABLE)
    check(home, "4.11.20")
    expect(home.locator(VERDICT)).to_contain_text("Possible regression")

    drop(home, install=ON_4_9)
    expect(home.locator(VERDICT)).to_contain_text("4.9.17: affected")
    expect(home.locator("#text")).to_have_value("")
    expect(home.locator(".drop-area")).to_contain_text("install.log")

    paste(home, "panic: the teapot is empty")
    expect(home.get_by_role("heading", name="No known bug matches")).to_be_visible()
    expect(home.locator(".drop-area")).not_to_contain_text("install.log")


def test_a_version_that_is_checked_holds_for_the_edited_paste(home):
    paste(home, ROUTE_TABLE)
    home.locator("#text").fill(ON_4_9)
    check(home, "4.11.20")
    expect(home.locator(VERDICT)).to_contain_text("4.11.20: fixed")


def test_after_a_reload_the_files_are_asked_for_and_the_version_waits(home):
    drop(home, install=ON_4_9)
    expect(home.locator(VERDICT)).to_be_visible()
    home.reload()
    check(home, "4.11.20")
    expect(home.get_by_role("alert")).to_contain_text("Drop them again")
    expect(home.locator(VERDICT)).to_be_hidden()
    drop(home, install=ON_4_9)
    expect(home.locator(VERDICT)).to_contain_text("4.11.20: fixed")


def test_several_chosen_files_go_up_as_one_form_with_progress(home, tmp_path):
    (tmp_path / "a.log").write_text(ROUTE_TABLE)
    (tmp_path / "b.log.gz").write_bytes(gzip.compress(b"INFO fine\n" * 9 + b"panic: the teapot is empty\n"))
    held = []
    home.route("**/", lambda route: held.append(route))
    home.get_by_label("Log files").set_input_files(sorted(tmp_path.iterdir()))
    expect(home.locator("#progress")).to_contain_text("2 files")
    expect(home.get_by_role("progressbar")).to_be_visible()

    assert held[0].request.headers["content-type"].startswith("multipart/form-data")
    held[0].continue_()
    expect(home.get_by_role("heading", name="1 of 2 failures known")).to_be_visible()
    expect(home.get_by_role("progressbar")).to_be_hidden()


def test_an_upload_can_be_cancelled(home):
    held = []
    home.route("**/", lambda route: held.append(route))
    drop(home, install=ROUTE_TABLE)
    home.get_by_role("button", name="Cancel").click()
    held[0].abort()
    expect(home.get_by_role("alert")).to_contain_text("Cancelled")
    expect(home.get_by_role("progressbar")).to_be_hidden()


def test_too_much_is_refused_before_it_is_sent(home, tmp_path):
    with (tmp_path / "huge.log").open("wb") as file:
        file.truncate(501 * 2**20)
    sent = []
    home.on("request", lambda request: request.method == "POST" and sent.append(request))
    home.get_by_label("Log files").set_input_files(tmp_path / "huge.log")
    expect(home.get_by_role("alert")).to_contain_text("501 MB, over the limit of 500 MB")
    assert not sent


@pytest.mark.parametrize(
    "fail", [lambda route: route.abort(), lambda route: route.fulfill(status=502, body="<h1>Bad gateway")]
)
def test_a_failed_check_leaves_no_verdict_of_the_version_before(home, fail):
    paste(home, ON_4_9)
    home.route("**/", fail)
    check(home, "4.11.20")
    expect(home.get_by_role("alert")).to_contain_text("nothing was checked")
    expect(home.locator(VERDICT)).to_be_hidden()
    expect(home.get_by_role("button", name="Copy as Markdown")).to_be_hidden()

    home.unroute("**/")
    home.get_by_role("button", name="Check my version").click()
    expect(home.locator(VERDICT)).to_contain_text("4.11.20: fixed")
    expect(home.get_by_role("alert")).to_have_count(0)


def test_a_failed_paste_leaves_no_answer_of_the_paste_before(home):
    paste(home, ROUTE_TABLE)
    home.locator("#text").fill(" ")
    home.get_by_role("button", name="Find the bug").click()
    expect(home.get_by_role("alert")).to_contain_text("nothing to look up")
    expect(home.locator(".match")).to_have_count(0)


def test_an_expired_sign_in_keeps_the_files(page, sign_in, add_user, settings):
    settings.EXPOSED = True
    sign_in(page, add_user())
    page.goto("/")
    page.context.clear_cookies()
    drop(page, install=ROUTE_TABLE)
    expect(page.get_by_role("alert")).to_contain_text("sign-in has expired")

    sign_in(page, add_user())
    page.get_by_role("button", name="Find the bug").click()
    expect(page.get_by_role("heading", name="No known bug matches")).to_be_visible()


def test_keys_step_through_the_failures_of_a_long_log(home, assert_accessible):
    calm = "".join(f"INFO step {number} went well\n" for number in range(300))
    paste(home, f"{calm}panic: the teapot is empty\n{calm}{ROUTE_TABLE}\n{calm}")
    entries = home.evaluate("history.length")
    for key, text in (("j", "teapot"), ("j", "route_table"), ("j", "teapot"), ("k", "route_table")):
        home.keyboard.press(key)
        expect(home.locator(".whole-log :focus")).to_contain_text(text)
        expect(home.locator(".whole-log :focus")).to_be_in_viewport()
    expect(home.locator(".log-map")).to_be_in_viewport()

    home.locator(".whole-log :focus .caption").click()
    expect(home.locator(".match h3")).to_be_in_viewport()
    home.locator(".log-map rect").first.click()
    expect(home.locator(".whole-log :focus")).to_contain_text("teapot")
    assert home.evaluate("history.length") == entries
    assert_accessible(home)


def test_the_examples(home, assert_accessible):
    home.get_by_role("link", name="A look-alike").click()
    expect(home.locator(".differences").first).to_contain_text("aws_nat_gateway")
    assert_accessible(home)
    home.go_back()
    home.get_by_role("link", name="A log with two failures").click()
    expect(home.get_by_role("heading", name="1 of 2 failures known")).to_be_visible()
    assert_accessible(home)


def test_the_search_is_in_the_header_on_a_phone(open_page):
    page = open_page(viewport={"width": 360, "height": 700})
    page.goto("/bugs/")
    expect(page.locator(".site-search input")).to_be_in_viewport(ratio=1)


def test_it_works_without_javascript(open_page):
    starter.load()
    page = open_page(java_script_enabled=False)
    page.goto("/")
    page.get_by_label("An error, a log").fill(ROUTE_TABLE)
    page.get_by_role("button", name="Find the bug").click()
    page.get_by_label("Your version").fill("4.9.17")
    page.get_by_role("button", name="Check my version").click()
    expect(page.locator(VERDICT)).to_contain_text("4.9.17: affected")
