"""The HTML page, the SVG and speedscope's viewer, in Chromium."""

import base64
import re

import pytest

from support.browser import chromium
from support.environment import need_extra
from support.exports import HOSTILE_NAMES, as_shown, record_shares, script_text

ROW_HEIGHT = 19
# One thread works for 100 ms, and then the other for as long.
SAMPLES = [
    *[
        ("early", 1, 1 + ms / 1000, ["main", "parse", "read"] if ms < 60 else ["main", "run"])
        for ms in range(100)
    ],
    *[
        ("late", 2, 1.1 + ms / 1000, ["serve", "walk", "walk", "read"] if ms < 20 else ["serve"])
        for ms in range(80)
    ],
    *[("late", 2, 1.18 + ms / 1000, ["main", "run"]) for ms in range(20)],
]


class Page:
    def __init__(self, driver):
        from selenium.webdriver import ActionChains, Keys

        self.driver, self.keys = driver, Keys
        self.actions = lambda: ActionChains(driver, duration=0)

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector
        )

    def text(self, selector):
        return self.texts(selector)[0]

    def functions(self):
        """Each one's self and total share."""
        cells = self.texts("#function-rows td")
        return {cells[at + 4]: (cells[at], cells[at + 2]) for at in range(0, len(cells), 6)}

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def pointer_at(self, selector, fraction, y, actions=None):
        """Actions that move to a fraction of an element's width, `y` below its top."""
        element = self.find(selector)
        size = element.size
        return (actions or self.actions()).move_to_element_with_offset(
            element, int(size["width"] * (fraction - 0.5)), int(y - size["height"] / 2)
        )

    def box(self, fraction, row):
        return self.pointer_at("#flame-canvas", fraction, (row + 0.5) * ROW_HEIGHT)

    def tooltip(self, fraction, row):
        self.box(fraction, row).perform()
        return self.texts("#tooltip > *")

    def color(self, fraction, row):
        return self.driver.execute_script(
            """const canvas = document.getElementById("flame-canvas");
            const dot = canvas.getContext("2d").getImageData(canvas.width * arguments[0], arguments[1], 1, 1);
            return [...dot.data]""",
            fraction,
            row * ROW_HEIGHT + 2,
        )[:3]


@pytest.fixture(scope="module")
def browser(module_box):
    with chromium(module_box.path) as driver:
        yield Page(driver)


@pytest.fixture
def show(browser, module_box):
    """Runs hotline and opens what it wrote. The test fails if the page then meets an error."""

    def run(command, output, *words, **options):
        module_box.hotline(command, "-o", output, *words, **options)
        return browser.open((module_box / output).as_uri())

    yield run
    assert [entry for entry in browser.driver.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def page(show):
    return show("export", "page.html", input=script_text(SAMPLES))


def test_table_with_callers_and_callees(page):
    assert page.functions() == {
        "read": ("40.0%", "40.0%"),
        "run": ("30.0%", "30.0%"),
        "serve": ("30.0%", "40.0%"),
        "main": ("", "60.0%"),
        "parse": ("", "30.0%"),
        "walk": ("", "10.0%"),
    }
    assert page.texts("#callers td") == ["30.0%", "parse", "10.0%", "walk"]
    page.find("#callers tr:last-child button").click()
    assert sorted(page.texts("#callees td.name")) == ["read", "walk"]
    assert "100.0% of samples named" in page.text("#trust-summary")


def test_zoom_search_and_invert_survive_in_the_url(page):
    assert page.tooltip(0.8, 1) == ["serve", "40.0% · 80 ms", "app"]
    page.box(0.8, 1).click().perform()
    page.press("/", "wal|rea")
    page.open(page.driver.current_url)
    assert page.tooltip(0.2, 2)[0] == "walk"
    assert page.text("#matched") == "40.0% matched", "a sample that matches twice counts once"
    assert set(page.functions()) == {"read", "walk"}
    page.press(page.keys.ESCAPE, "i")
    assert [page.tooltip(0.35, row)[:2] for row in (1, 2)] == [
        ["read", "40.0% · 80 ms"],
        ["walk", "10.0% · 20 ms"],
    ]
    page.driver.back()
    assert page.tooltip(0.35, 1)[0] == "serve"


def test_the_timeline_filters_the_rest(page):
    page.pointer_at(
        "#tracks", 0.7, 5, page.pointer_at("#tracks", 0.35, 5).click_and_hold()
    ).release().perform()
    assert set(page.functions()) == {"main", "run", "serve", "walk", "read"}
    assert int(page.text("#selection").split()[0]) == pytest.approx(70, abs=2)
    page.find("#thread-names button[title='early 1']").click()
    assert page.functions() == {"run": ("100.0%", "100.0%"), "main": ("", "100.0%")}
    page.find("#reset").click()
    assert page.text("#selection") == "200 samples · 200 ms"


def test_keyboard(page):
    keys = page.keys
    page.press(keys.DOWN, keys.RIGHT, keys.DOWN, keys.ENTER)
    assert (page.text("#details-name"), page.tooltip(0.9, 4)[0]) == ("walk", "read")
    page.press(keys.ESCAPE, "f", keys.UP)
    assert page.text("#details-name") == "parse"
    page.press("l", "+", keys.LEFT)
    assert set(page.functions()) == {"main", "parse", "read", "run"}


def test_light_and_dark(page):
    light = page.color(0.5, 1)
    page.press("t")
    assert sum(page.open(page.driver.current_url).color(0.5, 1)) < sum(light) - 150


def test_a_url_for_another_profile_does_no_harm(page):
    page.open(page.driver.current_url + "#measure=7&zoom=99-1-x&threads=50&range=9-3&selected=999&search=(")
    assert page.text("#selection") == "200 samples · 200 ms"


def test_source_inlined_frames_and_libraries(show, module_box):
    record_shares(module_box, "perf.data", 40, 0, 0)
    page = show("export", "real.html")
    assert page.text("#details-name") == "inl" + "inlined"
    assert page.color(0.5, 1) != page.color(0.5, 2), "the program's _start, and libc"
    page.find("#callers button").click()
    cells = page.texts("#source td")
    share = next(cells[at - 2] for at, text in enumerate(cells) if "spends its time" in text)
    assert float(share.rstrip("%")) > 70


def test_cut_stacks_are_marked(show, module_box):
    module_box.compile("chain", "chain.c")
    module_box.perf("record", "-e", "cpu-clock:u", "--call-graph", "dwarf,8", "-o", "cut.data", "./chain", 20)
    page = show("export", "cut.html", "cut.data")
    assert page.tooltip(0.3, 1)[0] == "[cut: the stack is deeper than the dump]"
    assert "stack cut: the stack is deeper than the dump" in page.texts("#trust-details td")


@pytest.mark.parametrize(
    "output, selector", [("hostile.html", "#function-rows .name"), ("hostile.svg", "#boxes .function text")]
)
def test_hostile_names(show, output, selector):
    samples = script_text(
        (f"t{name.decode('latin-1')}", 1, 1, [name.decode("latin-1")]) for name in HOSTILE_NAMES
    )
    page = show(
        "export", output, "--title", "</title></text><b>", input=samples.encode("latin-1"), text=False
    )
    assert sorted(page.texts(selector)) == sorted(map(as_shown, HOSTILE_NAMES))
    assert page.driver.execute_script("return window.broken") is None


def test_svg_zooms_and_searches(show):
    page = show("export", "graph.svg", input=script_text(SAMPLES))

    def widths():
        return dict(
            zip(
                page.texts("#boxes svg:not(.hidden) text"),
                page.driver.execute_script(
                    "return [...document.querySelectorAll('#boxes svg:not(.hidden)')]"
                    ".map(box => box.width.baseVal.valueInSpecifiedUnits)"
                ),
            )
        )

    assert (widths()["main"], widths()["serve"]) == (60, 40)
    page.find("#boxes svg:nth-child(6) rect").click()
    assert widths() == {"all": 100, "serve": 100, "walk": 25, "read": 25}
    page.find("#search").click()
    page.driver.switch_to.alert.send_keys("walk|read")
    page.driver.switch_to.alert.accept()
    assert page.text("#search") == "walk|read: 40.0% matched"


def test_differential_graphs(show, module_box):
    (module_box / "a").write_text("main;grew 1000\nmain;same 2000\nmain;shrank 3000\nmain;gone 500\n")
    (module_box / "b").write_text("main;grew.isra.0 3000\nmain;same 2010\nmain;shrank 990\n")

    def verdicts(colors):
        return [
            "red" if red > blue + 30 else "blue" if blue > red + 30 else "grey" for red, _, blue in colors
        ]

    page = show("diff", "diff.html", "a", "b")
    assert verdicts(page.color(x, 2) for x in (0.4, 0.7, 0.95)) == ["red", "grey", "blue"]
    assert page.tooltip(0.4, 2)[1] == "50.0% · 3 k · +2 k"
    assert list(page.functions())[:3] == ["shrank", "grew", "gone"]
    page = show("diff", "diff.svg", "a", "b")
    fills = [page.find(f"#boxes svg:nth-child({n}) rect").get_attribute("fill") for n in (3, 4, 5)]
    assert verdicts(bytes.fromhex(fill[1:]) for fill in fills) == ["red", "grey", "blue"]


def test_speedscopes_own_viewer(browser, module_box):
    from selenium.webdriver.support.wait import WebDriverWait

    viewer = need_extra("web/node_modules/speedscope/dist/release/index.html")
    document = module_box.hotline(
        "export", "--format", "speedscope", input=script_text(SAMPLES), text=True
    ).stdout
    # This is how speedscope's own command hands a file to its page.
    loader = module_box / "loader.js"
    loader.write_text(
        f'speedscope.loadFileFromBase64("p.json", "{base64.b64encode(document.encode()).decode()}")'
    )
    browser.open(f"{viewer.as_uri()}#localProfilePath={loader}&view=sandwich")
    WebDriverWait(browser.driver, 60, 0.05).until(lambda _: "parse" in browser.text("body"))
    row = next(text for text in browser.texts("tr") if text.endswith("parse"))
    assert re.match(r"60\.00ms \(60%\)", row)
    browser.driver.get_log("browser")
