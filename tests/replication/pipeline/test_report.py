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
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from random import Random
from unicodedata import normalize

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from neuropriors.replication.__main__ import run
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.attachments import Attachment, attach
from neuropriors.replication.pipeline.stages.report.claims import read_record, shown_claims
from neuropriors.replication.pipeline.stages.report.tables import as_csv

pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]

# One experiment of each paper that trains nothing, at a preset of a user's own.
OVERLAY = """
preset: mine
only: [subspace-bias, gene-tiling]
presets: {mine: {extends: quick}}
experiments:
  subspace-bias: {mine: {measure: {draws: 30, neurons: 80, additive_draws: 2}}}
"""
EVERY_CLAIM = ["angle-bias", "difference-scheme", "four-genes"]
RECORD = Path(__file__).parents[3] / "docs/results"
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


def test_a_count_a_search_and_the_verdicts_each_filter(page):
    assert showing(page, ".claim") == EVERY_CLAIM
    page.get_by_role("link", name="fails: 1").click()
    expect(page.locator("#claims-shown")).to_have_text("1 of 3")
    assert showing(page, ".claim") == ["angle-bias"]
    page.get_by_role("checkbox", name="inconclusive").check()
    assert showing(page, ".claim") == ["angle-bias"]
    page.get_by_role("checkbox", name="holds").check()
    page.get_by_label("Paper", exact=True).select_option("")
    assert showing(page, ".claim") == EVERY_CLAIM
    page.get_by_role("button", name="Clear").click()
    assert showing(page, ".claim") == EVERY_CLAIM

    page.get_by_role("checkbox", name="differs").check()
    assert showing(page, ".claim") == ["angle-bias"]


@pytest.mark.parametrize(
    ("words", "claims", "figure"),
    [
        ("Gaussian GENES", ["four-genes"], "gem-s1"),
        ("Dorrell", EVERY_CLAIM[:2], "range-fig13"),
        ("Developmental", ["four-genes"], "gem-s1"),
        ("barabasi", ["four-genes"], "gem-s1"),
        ("Figure S1d", ["four-genes"], "gem-s1"),
    ],
)
def test_a_search_finds_topics_authors_papers_and_figures(wide, words, claims, figure):
    wide.get_by_role("searchbox").fill(words)
    assert showing(wide, ".claim") == claims
    assert figure in showing(wide, "figure")
    expect(wide.locator("#nothing")).to_be_hidden()


def test_a_search_that_finds_nothing_says_so(page):
    page.get_by_role("searchbox").fill("cerebellum")
    expect(page.get_by_text("No claim or figure matches")).to_be_in_viewport()


def test_the_address_holds_the_search_the_filters_and_the_open_item(wide):
    wide.get_by_role("searchbox").press_sequentially("genes")
    wide.get_by_role("checkbox", name="holds").check()
    filtered = wide.url
    assert filtered.endswith("#?words=genes&verdict=holds")
    wide.locator("#s1c-picture").click()
    assert wide.url == filtered.replace("#", "#s1c")
    wide.get_by_role("button", name="Close").click()
    expect(wide).to_have_url(filtered)

    wide.go_back()
    expect(wide.get_by_role("dialog", name="Figure S1c")).to_be_visible()
    wide.reload()
    expect(wide.get_by_role("dialog", name="Figure S1c")).to_be_visible()
    wide.go_back()
    expect(wide.get_by_role("dialog")).to_have_count(0)
    expect(wide.get_by_role("searchbox")).to_have_value("genes")
    wide.go_back()
    expect(wide.get_by_role("checkbox", name="holds")).not_to_be_checked()
    wide.go_back()
    assert showing(wide, ".claim") == EVERY_CLAIM


def test_a_claim_leads_with_its_full_scale_verdict_and_then_gives_this_runs(page, results):
    claim = page.locator("#angle-bias")
    claim.locator("summary").click()
    address = page.url
    assert address.endswith("#angle-bias")
    page.goto("about:blank")
    page.goto(address)
    # Noise in so many neurons makes any two planes nearly orthogonal, so no angle is too low.
    verdicts = ["full scale holds", "this run fails"]
    expect(claim.locator("summary .verdict")).to_have_text(verdicts)
    published = read_record(RECORD).claims.set_index("claim").why["angle-bias"]
    expect(claim.locator(".reason").first).to_contain_text(published)
    expect(claim.locator(".reason").first).to_be_in_viewport()

    draws = pd.read_parquet(results / "tables/subspace-bias/noisy_planes.parquet")
    mean = draws.query("angle == 72").first_angle.mean() - 72
    full, own = claim.get_by_role("row").filter(has_text="first angle less 72").all()
    expect(full).to_contain_text("passes")
    expect(own).to_contain_text(re.compile(rf"{mean:.1f} \[.*fails", re.DOTALL))
    assert fits(page)


def test_the_claims_download_with_their_statements_and_full_scale_verdicts(wide):
    _, csv = saved(wide, wide.get_by_role("button", name="Download the claims"))
    claim = pd.read_csv(csv).set_index("claim").loc["angle-bias"]
    assert (claim.verdict, claim.full_scale_verdict) == ("fails", "holds")
    expect(wide.locator("#angle-bias .statement")).to_contain_text(claim.statement)


def test_the_navigation_stays_in_view_and_a_count_is_large_enough_to_tap(page):
    assert page.get_by_role("link", name="fails: 1").bounding_box()["height"] >= 24
    page.locator("footer").scroll_into_view_if_needed()
    expect(page.get_by_role("link", name="Claims", exact=True)).to_be_in_viewport()
    expect(page.get_by_role("searchbox")).to_be_in_viewport()


def test_a_printed_report_has_the_captions_and_each_claims_values(wide):
    printed = "".join(sheet.extract_text() for sheet in PdfReader(BytesIO(wide.pdf())).pages)
    letters = re.sub(r"\s", "", normalize("NFKC", printed))
    for panel in catalogue.manifest("gene-tiling").panels.values():
        assert re.sub(r"\s", "", normalize("NFKC", panel.caption)) in letters
    assert "firstangleless72" in letters


def test_the_report_names_the_libraries_behind_its_results(wide):
    for library in "numpy", "scipy", "matplotlib", "pandas":
        expect(wide.locator("footer")).to_contain_text(f"{library} {version(library)}")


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
    page.get_by_role("checkbox", name="fails").check()
    for _ in range(2):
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
    expect(wide.get_by_role("dialog").locator(".install")).to_contain_text("pip install")
    neuropriors(tmp_path, wide.get_by_role("dialog").locator(".command").inner_text())
    shown = b64decode(wide.locator("#fig13-picture").get_attribute("src").partition(",")[2])
    files = BytesIO(shown), tmp_path / "results/mine/panels/range/fig13.png"
    first, second = (Image.open(file).convert("RGB").tobytes() for file in files)
    assert first == second


def test_a_published_verdict_lapses_when_the_claims_test_changes():
    record = read_record(RECORD)
    changed = record._replace(claims=record.claims.assign(test="A looser one"))
    for published, verdict in (record, "holds"), (changed, "pending"):
        (claim,) = shown_claims(["gene-tiling"], record, published)
        assert claim.full.verdict == verdict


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
