"""Screen text: names in lower-third banners of many styles, over real footage."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks import montage
from benchmarks.harness import Bench, report, serving

_SIZE = (1280, 720)
_NAMES = (
    "Ada Lovelace, Émilie du Châtelet, Lise Meitner, Srinivasa Ramanujan, Antonín Dvořák, Wangari Maathai, "
    "Paul Erdős, Chien-Shiung Wu, Søren Kierkegaard, Frida Kahlo, Kurt Gödel, Rosalind Franklin, Hedy Lamarr, "
    "Niels Bohr, Emmy Noether, Akira Kurosawa, Agnès Varda, Dziga Vertov, Satyajit Ray, Georges Méliès, "
    "Ousmane Sembène, Lotte Reiniger, Luis Buñuel, Yasujiro Ozu, Alice Guy, Krzysztof Kieślowski, Ida Lupino, "
    "Eadweard Muybridge, John Logie Baird, Philo Farnsworth, Grace Hopper, Claude Shannon, Tycho Brahe, "
    "Sofia Kovalevskaya, Ibn Battuta, Fridtjof Nansen, Gabriela Mistral, Chinua Achebe, Käthe Kollwitz, Béla Bartók"
)
_ROLES = ("Correspondent", "Eyewitness", "Head of research", "Live from the harbour", "Director")
_FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSerif.ttf", "DejaVuSansCondensed-Bold.ttf")
# The ground, which may let the picture through or be missing, and the ink.
_COLOURS = (
    ("#12305aff", "white"),
    ("#f2f2f2ff", "#111111"),
    ("#b00020ff", "white"),
    ("#00000090", "white"),
    ("#00000000", "white"),
    ("#ffd200ff", "#111111"),
)


def banners(bench: Bench) -> None:
    """Forty names, each on screen for two to four seconds, some sliding or fading in."""
    path, notes = bench.work / "banners.mp4", bench.work / "banners.json"
    if not notes.exists():
        truth: list[tuple[str, float, float]] = []
        montage.write(path, _frames(bench.data, random.Random(0), truth), _SIZE, crf=26)
        notes.write_text(json.dumps(truth))
    truth, errors, missed = json.loads(notes.read_text()), [], []
    with bench.library() as library, serving(library) as client:
        client.wait(client.index(path).video.id)
        for name, start, end in truth:
            hits = [hit for hit in client.search(name.lower(), limit=1) if "screen" in hit.sources]
            if hits and hits[0].start < end and start < hits[0].end:
                errors.append(abs(hits[0].start - start))
            else:
                missed.append(name)
        lines = len(list(client.lines(path)))
    report(
        "names whose banner is the first hit", f"{len(errors)} of {len(truth)}; missed: {', '.join(missed) or 'none'}"
    )
    report("error in the start", f"{np.median(errors):.2f} s median, {max(errors):.2f} s at worst")
    report("lines read in all, the clips' own text too", str(lines))


def _frames(data: Path, chance: random.Random, truth: list[tuple[str, float, float]]) -> Iterator[av.VideoFrame]:
    clips, passed = chance.sample(sorted(data.glob("msvd/*.mp4")), 100), 0
    for name in _NAMES.split(", "):
        while len(shot := list(montage.frames(clips.pop(), _SIZE, 6))) < 125:
            pass
        banner, entrance = _banner(name, chance), chance.choice(["cut", "slide", "fade"])
        first = chance.randint(0, 25)
        end = first + chance.randint(50, 100)
        truth.append((name, (passed + first) / montage.RATE, (passed + end) / montage.RATE))
        for number, frame in enumerate(shot):
            if first <= number < end:
                frame = _over(frame, banner, entrance, min((number - first + 1) / 10, 1))
            yield frame
        passed += len(shot)


def _banner(name: str, chance: random.Random) -> Image.Image:
    (ground, ink), face, size = chance.choice(_COLOURS), chance.choice(_FONTS), chance.randint(24, 44)
    draw = ImageDraw.Draw(banner := Image.new("RGBA", (820, round(2.3 * size)), ground))
    outline = 2 * ground.endswith("00")
    for text, top, height in (
        (chance.choice([name, name.upper()]), 0.1, size),
        (chance.choice(_ROLES), 1.4, 0.6 * size),
    ):
        draw.text(
            (20, top * size), text, ink, ImageFont.truetype(face, height), stroke_width=outline, stroke_fill="black"
        )
    return banner


def _over(frame: av.VideoFrame, banner: Image.Image, entrance: str, share: float) -> av.VideoFrame:
    picture, mask = Image.fromarray(frame.to_ndarray(format="rgb24")), banner.getchannel("A")
    left = round(90 - 900 * (1 - share)) if entrance == "slide" else 90
    picture.paste(banner, (left, 560), mask.point(lambda level: level * share) if entrance == "fade" else mask)
    return av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24").reformat(format="yuv420p")
