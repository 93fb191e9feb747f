"""The report in a real browser, alone in an empty folder."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
from base64 import b64decode
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from neuropriors.replication.__main__ import run
from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.findings import readings_table, values_table
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.pipeline.stages.report.attachments import Attachment, attach
from neuropriors.replication.pipeline.stages.report.claims import on_record, readings_of
from neuropriors.replication.pipeline.stages.report.tables import as_csv

pytestmark = pytest.mark.xdist_group("report")

# One experiment of each paper that trains nothing, at a preset of a user's own.
OVERLAY = """
preset: mine
only: [subspace-bias, gene-tiling]
presets: {mine: {extends: quick}}
experiments:
  subspace-bias: {mine: {measure: {draws: 30, neurons: 80, additive_draws: 2}}}
"""
BROWSERS = "chromium", "chromium-browser", "google-chrome"


def neuropriors(folder, command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    done = subprocess.run(
        shlex.split(command), cwd=folder, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return (done.stdout + done.stderr).decode()


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def results(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "mine.yaml").write_text(OVERLAY)
    options = "--dry-run --printshellcmds --cores 1 --scheduler greedy --configfile mine.yaml"
    plan = neuropriors(folder, f"neuropriors run {options}")
    with chdir(folder):  # in this process, since the jobs would be mostly imports
        for words in map(shlex.split, re.findall(r"-m neuropriors.replication (.+) &>", plan)):
            for output in words[words.index("--output") + 1 :]:
                Path(output).parent.mkdir(parents=True, exist_ok=True)
            run(words)
    return folder / "results/mine"


@pytest.fixture(scope="module")
def alone(results, tmp_path_factory):
    return Path(shutil.copy(results / "report.html", tmp_path_factory.mktemp("empty"))).as_uri()


def opened(browser, address, width, height):
    """The page, which must raise no error and ask for no other file."""
    page, faults = browser.new_page(viewport={"width": width, "height": height}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith((address, "blob:")) or faults.append(sent))
    page.goto(address)
    yield page
    page.close()
    assert not faults


@pytest.fixture(params=[(1280, 720), (375, 740)], ids=["wide", "narrow"])
def page(browser, alone, request):
    yield from opened(browser, alone, *request.param)


@pytest.fixture
def wide(browser, alone):
    yield from opened(browser, alone, 1280, 720)


def showing(page, kind):
    return page.locator(f"{kind}:visible").evaluate_all("all => all.map(each => each.id)")


def fits(page):
    """Whether neither the page nor an open dialog scrolls sideways."""
    boxes = page.locator("html, dialog[open]")
    return boxes.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, BytesIO(download.value.path().read_bytes())


def test_the_first_screen_says_which_papers_how_each_fared_and_at_what_scale(page):
    expect(page.locator(".scale")).to_contain_text("mine preset: reduced from the paper's scale")
    first, second = page.locator(".papers section").all()
    for paper, words in [(first, "Dorrell.*This run.*fails: 1"), (second, "Barabási.*holds: 1")]:
        expect(paper).to_be_in_viewport(ratio=1)
        expect(paper).to_contain_text(re.compile(words, re.DOTALL))
    assert fits(page)


def test_a_count_a_search_and_a_menu_each_filter(page):
    everything = ["angle-bias", "difference-scheme", "four-genes"]
    assert showing(page, ".claim") == everything
    page.get_by_role("link", name="fails: 1").click()
    expect(page.locator("#claims-shown")).to_have_text("1 of 3")
    assert showing(page, ".claim") == ["angle-bias"]
    page.get_by_role("button", name="Clear").click()
    assert showing(page, ".claim") == everything

    page.get_by_role("searchbox").fill("Gaussian GENES")
    assert (showing(page, ".claim"), showing(page, "figure")) == (["four-genes"], ["gem-s1"])
    page.get_by_label("Verdict: this run").select_option("fails")
    assert showing(page, ".claim") == []


def test_a_claim_has_an_address_and_shows_its_values_beside_the_published_verdict(page, results):
    claim = page.locator("#angle-bias")
    claim.locator("summary").click()
    address = page.url
    assert address.endswith("#angle-bias")
    page.goto("about:blank")
    page.goto(address)
    expect(claim.locator(".reason")).to_be_in_viewport()
    # Noise in so many neurons makes any two planes nearly orthogonal, so no angle is too low.
    expect(claim.locator("summary .badge")).to_have_text(["fails", "holds"])
    cells = claim.get_by_role("row").filter(has_text="first angle at 72").get_by_role("cell")
    draws = pd.read_parquet(results / "tables/subspace-bias/noisy_planes.parquet")
    mean = draws.query("angle == 72").first_angle.mean()
    expect(cells).to_have_text(["first angle at 72", f"{mean:.1f}", re.compile(" to "), "fails"])
    assert fits(page)


def test_a_reader_can_go_from_a_claim_to_its_panel_numbers_and_back(page, results):
    page.locator("#angle-bias summary").click()
    page.locator("#angle-bias").get_by_role("link", name="Figure 13").click()
    panel = page.get_by_role("dialog", name="Figure 13")
    small = page.locator("#fig13-picture").bounding_box()
    large = panel.locator("img").bounding_box()
    assert large["width"] > 1.5 * small["width"] and fits(page)
    expect(panel.locator("img")).to_have_js_property("naturalWidth", int(4.2 * 170))
    draws = panel.get_by_role("row").filter(has_text="measure.draws").get_by_role("cell")
    expect(draws).to_have_text(["measure.draws", "30", "1000"])

    name, pdf = saved(page, panel.get_by_role("button", name="PDF"))
    assert name == "mine-range-fig13.pdf"
    assert pdf.read() == (results / "panels/range/fig13.pdf").read_bytes()
    name, csv = saved(page, panel.get_by_role("button", name=".csv"))
    assert name == "mine-subspace-bias-noisy_planes.csv"
    stored = pd.read_parquet(results / "tables/subspace-bias/noisy_planes.parquet")
    pd.testing.assert_frame_equal(pd.read_csv(csv), stored, check_dtype=False)

    panel.get_by_role("link", name="its columns").click()
    columns = page.get_by_role("dialog", name=name).get_by_role("row")
    expect(columns.filter(has_text="first_angle")).to_contain_text("degrees")
    assert columns.count() == 1 + len(stored.columns) and fits(page)
    page.go_back()
    panel.get_by_role("link", name="Noise biases").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#angle-bias")).to_be_in_viewport()


def test_a_picture_opens_its_panel_whose_links_reach_what_the_filter_hides(page):
    page.get_by_label("Verdict: this run").select_option("fails")
    for _ in range(2):  # the second time, the address does not change
        page.locator("#s1c-picture").click()
        page.get_by_role("dialog", name="Figure S1c").get_by_role("button", name="Close").click()
    _, pdf = saved(page, page.locator("#gem-s1").get_by_role("button", name="PDF"))
    words = PdfReader(pdf).pages[0].extract_text()
    assert "gene" in words and "reduced" not in words

    page.locator("#s1c-picture").click()
    page.get_by_role("dialog").get_by_role("link", name="Four Gaussian genes").click()
    page.get_by_role("link", name="The tables of gene-tiling").click()
    expect(page.locator("#tables-gene-tiling")).to_be_in_viewport()
    page.get_by_role("link", name="regions", exact=True).click()
    page.get_by_role("dialog").get_by_role("link", name="Figure S1d").click()
    page.get_by_role("dialog").get_by_role("link", name="Figure S1", exact=False).last.click()
    expect(page.locator("#gem-s1")).to_be_in_viewport()


def test_the_command_of_a_panel_draws_the_same_picture_in_an_empty_folder(wide, results, tmp_path):
    wide.locator("#fig13-picture").click()
    neuropriors(tmp_path, wide.get_by_role("dialog").locator(".command").inner_text())
    shown = b64decode(wide.locator("#fig13-picture").get_attribute("src").partition(",")[2])
    files = BytesIO(shown), tmp_path / "results/mine/panels/range/fig13.png"
    first, second = (Image.open(file).convert("RGB").tobytes() for file in files)
    assert first == second


def made_up(finding, test="Two parts"):
    return Claim("gem", "Fig 0", "Made up", test, "none", ())(lambda tables: finding)


@pytest.mark.parametrize(
    ("values", "doubt", "reason"),
    [
        ([-1.1, -1, -0.9], False, "At least one part of the test fails."),
        ([-1, 0, 1], False, "An interval spans its threshold."),
        ([-1.1, -1, -0.9], True, "The values below fail the test, but these runs can't decide"),
        ([0.9, 1, 1.1], True, "The values below pass the test, but these runs can't decide"),
    ],
)
def test_a_verdict_has_its_reason_even_where_the_values_do_not_give_it(values, doubt, reason):
    test = made_up(Finding.of(Value("rise", estimate(values)).above(0)).unless(doubt, "Cut short."))
    judged = [(test, test.judge({}))]
    (reading,) = readings_of(readings_table(judged), values_table(judged))
    assert reading.reason.startswith(reason)
    assert reading.note == "Cut short." * doubt


def test_a_published_verdict_of_another_test_is_pending():
    row = {"standing": "fails", "test": "Old", "settings": "", "our_value": "1", "tables_at": "abc"}
    old, new = made_up(None, "Old"), made_up(None, "New")
    record = pd.DataFrame(row, index=[old.id])
    assert [on_record(test, record).standing for test in (old, new)] == ["fails", "pending"]


def test_text_in_a_csv_stays_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "007", "µ"], "x": pd.array([-0.1, 2, 3], "float32")})
    lines = as_csv(table).decode("utf-8-sig").splitlines()
    assert lines == ['"\'=name","x"', '"\'=1+1",-0.1', '"007",2.0', '"µ",3.0']


def test_the_largest_files_are_left_out_when_there_is_no_room():
    sizes = {"large": 30_000, "small": 3_000, "middle": 6_000}
    files = [Attachment(name, "", Random(0).randbytes(size)) for name, size in sizes.items()]
    attached = attach([files], spare=45_000)
    assert set(attached) == {"small", "middle"}
    assert gzip.decompress(b64decode(attached["small"])) == files[1].content
