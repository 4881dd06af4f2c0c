"""Screen text: the banners of real television, generated name banners, and rows in other scripts."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks import montage, television
from benchmarks.harness import Bench, report, serving
from rushes.v1.video_pb2 import Annotation
from rushes.words.screen.reader import TextReader
from rushes.words.screen.readings import similarity
from rushes.words.screen.training.rows import RowMaker, font_families, is_held_out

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


def real_banners(bench: Bench) -> None:
    """The labelled banners and furniture of the television items: how many are read whole, and in which role."""
    with serving(television.library(bench)) as client:
        found = {path.name: list(client.annotations(path, "screen", "furniture")) for path in television.items(bench)}
    report_banners(television.banners(bench), found)


def report_banners(labels: Sequence[television.Banner], found: dict[str, list[Annotation]]) -> None:
    roles: dict[str, Counter[str]] = defaultdict(Counter)
    missed = []
    for banner in labels:
        shown = [block for block in found[banner.file] if block.start < banner.end and banner.start < block.end]
        for row in banner.rows:
            holding = [block for block in shown if f" {_words(row)} " in f" {_words(block.text)} "]
            closest = min(holding, key=lambda block: len(block.text), default=None)
            roles[banner.kind][closest.attributes["role"] if closest else "not read whole"] += 1
            if not closest and banner.kind != "furniture":
                missed.append(row)
    total = roles["name"].total() + roles["headline"].total()
    report("lines of names and headlines read whole", f"{total - len(missed)} of {total}; missed: {'; '.join(missed)}")
    for kind, counts in roles.items():
        report(f"lines labelled {kind}", ", ".join(f"{role} {count}" for role, count in counts.most_common()))
    unlabelled = [
        block.text
        for file, blocks in found.items()
        for block in blocks
        if block.attributes["role"] in ("name", "headline")
        if not any(label.file == file and _is_label_of(label, block) for label in labels)
    ]
    report("names and headlines that no label bears out", "; ".join(unlabelled) or "none")


def _is_label_of(label: television.Banner, block: Annotation) -> bool:
    return label.kind == block.attributes["role"] and similarity(" ".join(label.rows), block.text) > 0.5


def _words(text: str) -> str:
    """Return a text's words, without case or punctuation. Accents and the spaces between words count."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def other_scripts(bench: Bench) -> None:
    """Generated rows of one to four words, in installed typefaces that the glyph network was not trained on."""
    report_scripts(bench.data, Path("/usr/share/fonts"))


def report_scripts(data: Path, fonts: Path, rows: int = 100) -> None:
    families = [paths for family, paths in font_families(fonts).items() if is_held_out(family)]
    if len(families) < 4:
        raise SystemExit("Install fonts-paratype, fonts-crosextra-carlito, fonts-sil-harmattan and fonts-kacst.")
    photos = {line.partition(",")[0] for line in (data / "corel" / "test.csv").read_text().splitlines()[1:]}
    maker, reader = RowMaker(families, sorted(data / "corel" / photo for photo in photos)), TextReader()
    for language in ("ru", "uk", "el", "ar", "fa", "en"):
        drawn = [maker.make(10**6 + number, language) for number in range(rows)]
        pairs = [(_words(reader.read(picture).text), _words(text)) for picture, text in drawn]
        whole = np.mean([read == text for read, text in pairs])
        characters = np.mean([similarity(read, text) for read, text in pairs])
        report(language, f"{whole:.0%} of rows whole, {characters:.1%} of characters")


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
