"""The claim of Fig. S1."""

from neuropriors.replication.core.claims import Claim, Control
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value


def narrowest_genes(tables: Tables) -> Tables:
    regions = tables["regions"]
    return {"regions": regions.assign(drawn=regions.width == regions.width.min())}


@Claim(
    "Fig S1",
    "Four Gaussian genes give a 3x3 tiling and oriented filters",
    test='Nine rules each select a region centred on its own tile, and the "or" rules the '
    "three stated shapes",
    paper_value="9 tiles and 3 filters, as a drawing",
    panels=("s1c", "s1d"),
    control=Control("the narrowest genes tried, which hardly overlap", narrowest_genes),
)
def four_genes(tables: Tables) -> Finding:
    regions = tables["regions"].assign(as_stated=lambda rows: rows.found == rows.stated)
    drawn = regions[regions.drawn]
    tiles, filters = (drawn.as_stated[drawn.family == family] for family in ("and", "or"))
    works = regions.groupby("width").as_stated.all()

    def widths(outcome: bool) -> str:
        return ", ".join(f"{width:g}" for width in works.index[works == outcome]) or "none tried"

    return Finding.of(
        Value(f"tiles as stated, of {len(tiles)}", tiles.sum(), "d").passes(tiles.all()),
        Value(f"filters as stated, of {len(filters)}", filters.sum(), "d").passes(filters.all()),
        note=f"At a width of {drawn.width.iloc[0]:g}, regions overlap their tiles and shapes by "
        f"{drawn.overlap.min():.2f} to {drawn.overlap.max():.2f}. Widths that pass: "
        f'{widths(True)}; that fail: {widths(False)}. An "and" rule must also exclude the genes '
        "that it does not name.",
    )
