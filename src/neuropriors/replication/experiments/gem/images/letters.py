"""The letters A to J, drawn from Matplotlib's fonts in MNIST's format, each one different."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

from neuropriors.arrays import Array
from neuropriors.replication.experiments.gem.names import SIDE

LETTERS = "ABCDEFGHIJ"
FONTS = (
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSans-Oblique",
    "DejaVuSansMono",
    "DejaVuSansMono-BoldOblique",
    "DejaVuSerif",
    "DejaVuSerif-Bold",
    "DejaVuSerif-Italic",
    "STIXGeneralBol",
    "STIXGeneralBolIta",
    "cmss10",
    "cmtt10",
)
OVERSAMPLING = 4
BOX = 20  # pixels that a glyph's longer side fills, as in MNIST


def draw_letters(per_class: int, seed: int) -> tuple[Array, Array]:
    """Images (samples x 784, `uint8`) and labels. Font, case, pose, wobble and weight all vary."""
    rng = np.random.default_rng(seed)
    images = []
    for letter in LETTERS:
        glyphs = [_glyph(case, font) for case in (letter, letter.lower()) for font in FONTS]
        images += [_vary(glyphs[i], rng) for i in rng.integers(len(glyphs), size=per_class)]
    return np.stack(images), np.repeat(np.arange(len(LETTERS)), per_class)


def _glyph(letter: str, font: str) -> Array:
    """One letter, centred and oversampled, blurred so that a threshold sets its weight."""
    side, box = SIDE * OVERSAMPLING, BOX * OVERSAMPLING
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font}.ttf")
    page = Image.new("L", (2 * side, 2 * side))
    typeface = ImageFont.truetype(file, side)
    ImageDraw.Draw(page).text((side, side), letter, fill=255, font=typeface, anchor="mm")
    ink = ImageOps.pad(page.crop(page.getbbox()), (box, box))
    framed = np.pad(np.asarray(ink) / 255, (side - box) // 2)
    return ndimage.gaussian_filter(framed, sigma=OVERSAMPLING / 2)


def _vary(glyph: Array, rng: np.random.Generator) -> Array:
    """Sample a glyph on a turned, sheared, stretched, shifted and gently warped grid of pixels."""
    angle, shear = rng.normal(0, 0.15, size=2)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    pose = turn @ np.array([[1, 0], [shear, 1]]) * rng.uniform(0.9, 1.2, size=2)
    pixels = np.indices((SIDE, SIDE)).reshape(2, -1) - (SIDE - 1) / 2
    shift = rng.normal(0, 0.8, size=(2, 1))
    waves = np.sin(rng.normal(0, 0.25, size=(2, 2)) @ pixels + rng.uniform(0, 2 * np.pi, (2, 1)))
    points = (pose @ pixels + shift + 0.8 * waves) * OVERSAMPLING + (len(glyph) - 1) / 2
    darkness = ndimage.map_coordinates(glyph, points, order=1)
    full_ink = rng.uniform(0.4, 0.9)
    return np.round(255 * np.clip((darkness - 0.05) / full_ink, 0, 1)).astype(np.uint8)
