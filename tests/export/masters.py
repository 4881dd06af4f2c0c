"""Masters to export, and clips of them whose labels were worked out by hand."""

from fractions import Fraction

from rushes.export import FORMATS
from rushes.export.clips import Clip, Master
from rushes.types.media import MediaInfo
from rushes.types.metadata import Metadata

FILM_RATE, NTSC_RATE = Fraction(24000, 1001), Fraction(30000, 1001)


def master(name, rate=25, timecode="10:00:00:00", duration=7200, title="", house_id="", fields=None, **more):
    info = MediaInfo(1920, 1080, duration, Fraction(rate), timecode)
    return Master(name, f"/media/{name}.mxf", info, Metadata(title, house_id, fields=fields or {}), **more)


def frames_of(source, first, stop, **more):
    return Clip(source, float(first / source.info.frame_rate), float(stop / source.info.frame_rate), **more)


def export(kind, *clips, title="Selects"):
    return FORMATS[kind].write(title, clips)


PAL = master("news", title="Six O'Clock", house_id="N-17")
FILM = master("film", FILM_RATE, "01:00:00:00")
DROP = master("drop", NTSC_RATE, "00:59:00;02")
PHOTO = Master("photo", "/media/still.png", MediaInfo(800, 600, 0.04, Fraction(25)))

# An hour of drop-frame is 107,892 frames, and its 59th minute has 1,798.
AN_HOUR_IN = [
    (frames_of(PAL, 90_007, 90_060), "11:00:00:07", "11:00:02:10"),
    (frames_of(FILM, 86_423, 86_476), "02:00:00:23", "02:00:03:04"),
    (frames_of(DROP, 107_882, 107_935), "01:58:59;20", "01:59:01;15"),
]
