"""Writes EBUCore 1.10 (EBU Tech 3293), in which asset managers exchange metadata, and reads it from a sidecar."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rushes.errors import InvalidArgumentError
from rushes.export.clips import Clip, Master
from rushes.export.elements import add, document
from rushes.export.plain import line, lines
from rushes.export.timeline import NTSC, exact_track
from rushes.tables.dates import read_date
from rushes.text import fold
from rushes.types.dates import PartialDate
from rushes.types.formats import FieldOrder
from rushes.types.metadata import DESCRIPTION, Metadata

_NAMESPACES = {"xmlns:ebucore": "urn:ebu:metadata-schema:ebucore", "xmlns:dc": "http://purl.org/dc/elements/1.1/"}
_HOUSE_ID, _OWN_ID, _UMID, _RECORDED = "House ID", "Rushes ID", "UMID", "recorded"  # labels of types
_SCANNING_ORDERS = {FieldOrder.UPPER: "top", FieldOrder.LOWER: "bottom"}


def write(title: str, clips: Sequence[Clip]) -> bytes:
    """Describe the one master that the clips are of, with a part for each. Several masters are parts themselves."""
    root = Element("ebucore:ebuCoreMain", _NAMESPACES, version="1.10", writingLibraryName="Rushes")
    core = _add(root, "coreMetadata")
    by_master: defaultdict[str, list[Clip]] = defaultdict(list)
    for clip in clips:
        by_master[clip.master.id].append(clip)
    if len(by_master) != 1:
        _wrapped(core, "title", line(title))
    for of_master in by_master.values():
        described = core if len(by_master) == 1 else _add(core, "part", typeLabel="video")
        _describe(described, of_master[0].master)
        for number, clip in enumerate(of_master, 1):
            _part(_add(described, "part", partNumber=number, partName=clip.label), clip)
    return document(root)


def _describe(core: Element, master: Master) -> None:
    metadata = master.metadata
    _wrapped(core, "title", line(metadata.title))
    for label, identifier in {
        _HOUSE_ID: line(metadata.house_id),
        _OWN_ID: line(master.id),
        _UMID: master.format.material_umid,
    }.items():
        _wrapped(core, "identifier", identifier, typeLabel=label)
    for name, value in metadata.fields.items():
        _wrapped(core, "description", lines(value), typeLabel=line(name))
    if transmitted := metadata.transmission_date:
        dated = _add(core, "date", typeLabel="transmission")
        add(dated, "dc:date", transmitted)
        _add(dated, "issued", startDate=transmitted.first, endDate=transmitted.last)
    if master.recorded:
        _add(_add(core, "date", typeLabel=_RECORDED), "created", startDate=master.recorded)
    _format(_add(core, "format"), master)


def _format(described: Element, master: Master) -> None:
    stored, info, rate = master.format, master.info, exact_track(master).rate
    picture = _add(described, "imageFormat" if master.is_photo else "videoFormat")
    _add(picture, "width", stored.width, unit="pixel")
    _add(picture, "height", stored.height, unit="pixel")
    if not master.is_photo:
        picture.attrib |= {"videoFormatName": stored.codec} if stored.codec else {}
        whole = max(round(rate), 1)
        factor = NTSC if rate == whole * NTSC else (rate / whole).limit_denominator(10**6)
        _add(picture, "frameRate", whole, factorNumerator=factor.numerator, factorDenominator=factor.denominator)
        shape = _add(picture, "aspectRatio", typeLabel="display")
        _add(shape, "factorNumerator", master.aspect_ratio.numerator)
        _add(shape, "factorDenominator", master.aspect_ratio.denominator)
        _add(picture, "scanningFormat", "interlaced" if stored.field_order in _SCANNING_ORDERS else "progressive")
        if stored.field_order in _SCANNING_ORDERS:
            _add(picture, "scanningOrder", _SCANNING_ORDERS[stored.field_order])
        _add(_add(described, "start"), "timecode", info.start_timecode)
        _add(_add(described, "duration"), "normalPlayTime", _period(info.duration))
    for number, stream in enumerate(stored.sound if info.format else (), 1):
        sound = _add(described, "audioFormat")
        _add(sound, "samplingRate", stream.sample_rate)
        _add(sound, "audioTrack", trackId=number, trackLanguage=stream.language, typeLabel=stream.role)
        _add(sound, "channels", stream.channels)
    if stored.container:
        _add(described, "containerFormat", containerFormatName=stored.container)
    if master.size:
        _add(described, "fileSize", master.size)
    _add(described, "fileName", master.file_name)
    _add(described, "locator", master.url)


def _part(part: Element, clip: Clip) -> None:
    _wrapped(part, "description", lines(clip.note))
    _wrapped(part, "description", line(clip.said), typeLabel="transcript")
    for tag in clip.tags:
        _wrapped(part, "subject", line(tag))
    _add(_add(part, "partStartTime"), "timecode", clip.master.info.timecode.label(clip.frames.start))
    _add(_add(part, "partDuration"), "normalPlayTime", _period(clip.end - clip.start))


def _add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    return add(parent, f"ebucore:{tag}", text, **attributes)


def _wrapped(parent: Element, tag: str, text: str, **attributes: str) -> None:
    """Add a text, if there is any, as EBUCore holds one: in Dublin Core's element inside its own."""
    if text:
        add(_add(parent, tag, **attributes), f"dc:{tag}", text)


def _period(seconds: float) -> str:
    return f"PT{seconds:.3f}S"


def read(data: bytes) -> Metadata:
    """Return what a document says of its video as a whole. Raise InvalidArgumentError if it cannot be read."""
    try:
        core = ElementTree.fromstring(data).find("{*}coreMetadata")
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InvalidArgumentError(f"it is not well-formed XML ({error}).") from None
    if core is None:
        raise InvalidArgumentError("it has no coreMetadata.")

    identifiers = [(label, text) for label, text in _labelled(core, "identifier") if label not in (_OWN_ID, _UMID)]
    identifiers.sort(key=lambda pair: "house" not in fold(pair[0]))
    fields: defaultdict[str, list[str]] = defaultdict(list)
    for label, text in _labelled(core, "description"):
        fields[label or DESCRIPTION].append(text)
    for label, text in identifiers[1:]:
        fields[label or "Identifier"].append(text)
    for name, tag, inner in (("Alternative title", "alternativeTitle", "title"), ("Subject", "subject", "subject")):
        for _, text in _labelled(core, tag, inner):
            fields[name].append(text)
    return Metadata(
        title=next((text for _, text in _labelled(core, "title")), ""),
        house_id=identifiers[0][1] if identifiers else "",
        transmission_date=next(_dates(core), None),
        fields={name: "; ".join(texts) for name, texts in fields.items()},
    )


def _labelled(core: Element, tag: str, inner: str = "") -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each element that wraps one of Dublin Core's."""
    for element in core.findall(f"{{*}}{tag}"):
        for text in filter(None, ((each.text or "").strip() for each in element.findall(f"{{*}}{inner or tag}"))):
            yield element.get("typeLabel", "").strip(), text


def _dates(core: Element) -> Iterator[PartialDate]:
    """Yield the dates that can be read, with those of transmission first."""
    dates = [element for element in core.findall("{*}date") if element.get("typeLabel") != _RECORDED]
    written = [element.text for element in core.findall("{*}publicationHistory/*/{*}publicationDate")]
    written += [each.text for element in dates for each in element.findall("{*}date")]
    for kind in ("issued", "released", "produced", "created"):
        for element in (each for dated in dates for each in dated.findall(f"{{*}}{kind}")):
            written += map(element.get, ("date", "startDate", "year", "startYear"))
    for text in filter(None, written):
        with suppress(ValueError):
            if day := read_date(text):
                yield day
