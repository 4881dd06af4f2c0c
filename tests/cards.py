"""Camera cards, laid out as their makers' specifications say. No real camera wrote them."""

import av
import numpy as np

from tests.footage import write

MPEG2 = {"codec": "mpeg2video", "b": "2M"}
_P2 = '<P2Main xmlns="urn:schemas-Professional-Plug-in:P2:ClipMetadata:v3.1"><ClipContent>{}</ClipContent></P2Main>'
_SONY = '<NonRealTimeMeta xmlns="urn:schemas-professionalDisc:nonRealTimeMeta:ver.2.00">{}</NonRealTimeMeta>'


def put(path, data=b"x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def sound_atom(path, samples):
    put(path)
    with av.open(str(path), "w", format="mxf_opatom") as file:
        stream = file.add_stream("pcm_s16le", 48000, layout="mono")
        for first in range(0, len(samples), 1920):
            piece = av.AudioFrame.from_ndarray(samples[None, first : first + 1920].astype(np.float32), "fltp", "mono")
            piece.rate, piece.pts = 48000, first
            file.mux(stream.encode(piece))


def p2_clip(card, name, pictures, sounds=(), *, title="", before="", after="", shot="2019-06-01T23:30:00-07:00"):
    """Returns the file of the pictures. `before` and `after` name the other parts of a long shot."""
    contents = card / "CONTENTS"
    for channel, samples in enumerate(sounds):
        sound_atom(contents / "AUDIO" / f"{name}{channel:02}.MXF", samples)
    put(contents / "ICON" / f"{name}.BMP")
    put(contents / "PROXY" / f"{name}.MP4")
    links = {"Previous": before, "Next": after}
    linked = "".join(
        f"<{way}><ClipName>{other}</ClipName><GlobalClipID>ID{other}</GlobalClipID></{way}>"
        for way, other in links.items()
        if other
    )
    content = (
        f"<ClipName>{name}</ClipName><GlobalClipID>ID{name}</GlobalClipID>"
        f"<Relation><Connection>{linked}</Connection></Relation>"
        f"<EssenceList><Video/>{'<Audio/>' * len(sounds)}</EssenceList>"
        f"<ClipMetadata><UserClipName>{title or f'ID{name}'}</UserClipName>"
        f"<Device><ModelName>AJ-PX270</ModelName></Device><Shoot><StartDate>{shot}</StartDate></Shoot></ClipMetadata>"
    )
    put(contents / "CLIP" / f"{name}.XML", _P2.format(content))
    return write(contents / "VIDEO" / f"{name}.MXF", pictures, tags={"timecode": "10:00:00:00"}, **MPEG2)


def sony_xml(path, shot="2021-12-31T23:50:00-05:00"):
    return put(path, _SONY.format(f'<CreationDate value="{shot}"/><Device modelName="ILCE-7SM3"/>'))


def avchd_playlist(path, *items):
    """Each item is a stream's name, and whether it goes on from the one before."""
    body = b"".join(
        (20).to_bytes(2) + name.encode() + b"M2TS" + bytes([0, 6 if goes_on else 1]) + bytes(9)
        for name, goes_on in items
    )
    return put(path, b"MPLS0100" + (40).to_bytes(4) + bytes(28) + bytes(6) + len(items).to_bytes(2) + bytes(2) + body)
