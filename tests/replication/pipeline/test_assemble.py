import pytest
from matplotlib.figure import Figure
from PIL import Image
from pypdf import PdfReader

from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stages.draw import figure as assemble

PANELS = {"a": ((2, 1), "red"), "b": ((2, 2), "lime"), "c": ((1, 3), "blue")}


def test_panels_lie_in_the_same_places_in_both_formats_and_the_pdf_keeps_its_text(tmp_path):
    for name, (size, colour) in PANELS.items():
        figure = Figure(size, dpi=72, facecolor=colour)
        figure.text(0, 0.1, name)
        for suffix in "png", "pdf":
            figure.savefig(tmp_path / f"{name}.{suffix}")
    inputs, (png, pdf) = list(tmp_path.iterdir()), (tmp_path / "all.png", tmp_path / "all.pdf")
    assemble(Context({"figures": inputs}, [png, pdf], {}), [["a", "c"], ["b"]])

    with Image.open(png) as image:
        assert image.size == (216, 360)
        middles = [image.getpixel(point) for point in [(72, 36), (108, 288), (180, 108)]]
    assert middles == [(255, 0, 0), (0, 255, 0), (0, 0, 255)]

    (page,), origins = PdfReader(pdf).pages, {}
    page.extract_text(
        visitor_text=lambda text, matrix, *_: origins.update({text.strip(): matrix[4:]})
    )
    assert not page.images
    # In points from the bottom left: each letter is a tenth of the way up its panel's left edge.
    for name, point in {"a": (0, 288 + 7.2), "b": (36, 14.4), "c": (144, 144 + 21.6)}.items():
        assert origins[name] == pytest.approx(point, abs=0.1)
