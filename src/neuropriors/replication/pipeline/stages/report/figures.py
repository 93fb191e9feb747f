"""Each figure and panel as the report shows it: the picture, its tables, and how it was made."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, Self

from PIL import Image

from neuropriors.replication.core.manifest import Panel
from neuropriors.replication.pipeline import catalogue
from neuropriors.replication.pipeline.stages.report.attachments import Attachment
from neuropriors.replication.pipeline.stages.report.tables import Table
from neuropriors.replication.pipeline.stored import provenance


@dataclass(frozen=True, kw_only=True)
class ShownPanel(Panel):
    name: str
    picture: str  # a URL with its pixels, in under half the bytes of the PNG
    pixels: tuple[int, int]
    pdf: Attachment
    numbers: list[Table]
    commit: str | None
    origin: dict[str, Any]  # see `origins.origin`

    @classmethod
    def of(cls, folder: Path, panel: Panel, tables: dict[Path, Table], origin: Any) -> Self:
        png = folder / f"panels/{panel.path}.png"
        with Image.open(png) as image:
            image.convert("RGB").save(
                webp := BytesIO(), "webp", lossless=True, method=1, quality=25
            )
        return cls(
            **vars(panel),
            name=catalogue.figure_name(panel.id),
            picture=f"data:image/webp;base64,{b64encode(webp.getvalue()).decode()}",
            pixels=image.size,
            pdf=attachment(folder, png.with_suffix(".pdf")),
            numbers=[
                tables[folder / catalogue.table_path(panel.experiment, n)] for n in panel.tables
            ],
            commit=provenance(png).get("commit"),
            origin=origin,
        )


class ShownFigure:
    def __init__(self, folder: Path, path: str, panels: list[Any]) -> None:
        self.id, self.paper = path.replace("/", "-"), panels[0].paper
        self.name = catalogue.figure_name(panels[0].figure)
        self.panels, self.layout = panels, catalogue.layout(panels)
        whole = folder / f"figures/{path}.pdf"
        self.pdf = panels[0].pdf if len(panels) == 1 else attachment(folder, whole)


def attachment(folder: Path, pdf: Path) -> Attachment:
    return Attachment(f"{folder.name}-{pdf.parent.name}-{pdf.name}", str(pdf), pdf.read_bytes())
