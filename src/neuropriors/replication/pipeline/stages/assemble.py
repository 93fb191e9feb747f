"""Put a figure together from the PNG and PDF files of its panels, without drawing them again."""

from collections.abc import Mapping
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pypdf import PdfReader, PdfWriter

from neuropriors.replication.pipeline.stages import Context
from neuropriors.replication.pipeline.stored import KEY, replacing

Layout = list[list[list[str]]]  # rows, each of columns, each of panels from the top down
Pair = tuple[float, float]


def figure(context: Context, layout: Layout) -> None:
    pngs, pdfs = (
        {path.stem: path for path in context.inputs["figures"] if path.suffix == suffix}
        for suffix in (".png", ".pdf")
    )
    png, pdf = context.outputs
    paste(pngs, layout, png, context.provenance)
    merge(pdfs, layout, pdf, context.provenance)


def arranged(layout: Layout, sizes: Mapping[str, Pair]) -> tuple[Pair, dict[str, Pair]]:
    """The figure's width and height, and each panel's top left corner. Rows are centred.

    >>> arranged([[["a"], ["b"]], [["c"]]], {"a": (2, 1), "b": (4, 3), "c": (2, 2)})
    ((6, 5), {'a': (0.0, 0), 'b': (2.0, 0), 'c': (2.0, 3)})
    """
    widths = [[max(sizes[name][0] for name in column) for column in row] for row in layout]
    width, corners = max(map(sum, widths)), {}
    bottom: float = 0
    for row, column_widths in zip(layout, widths, strict=True):
        left, top = (width - sum(column_widths)) / 2, bottom
        for column, column_width in zip(row, column_widths, strict=True):
            y = top
            for name in column:
                corners[name] = left, y
                y += sizes[name][1]
            left, bottom = left + column_width, max(bottom, y)
    return (width, bottom), corners


def paste(panels: Mapping[str, Path], layout: Layout, output: Path, provenance: str) -> None:
    images = {name: Image.open(path) for name, path in panels.items()}
    (width, height), corners = arranged(layout, {name: im.size for name, im in images.items()})
    whole = Image.new("RGB", (int(width), int(height)), "white")
    for name, (x, y) in corners.items():
        with images[name] as image:
            whole.paste(image, (int(x), int(y)))
    text = PngInfo()
    text.add_text(KEY, provenance)
    with replacing(output) as file:
        whole.save(file, "png", pnginfo=text, dpi=image.info["dpi"])


def merge(panels: Mapping[str, Path], layout: Layout, output: Path, provenance: str) -> None:
    pages = {name: PdfReader(path).pages[0] for name, path in panels.items()}
    sizes = {name: (page.mediabox.width, page.mediabox.height) for name, page in pages.items()}
    (width, height), corners = arranged(layout, sizes)
    writer = PdfWriter()
    whole = writer.add_blank_page(width, height)
    for name, (x, y) in corners.items():
        whole.merge_translated_page(pages[name], x, height - y - sizes[name][1])  # y runs upwards
    whole.compress_content_streams()
    writer.add_metadata({"/Keywords": provenance})
    with replacing(output) as file:
        writer.write(file)
