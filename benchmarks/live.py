"""Recordings: how soon they can be searched, how well they are heard, and what they cost."""

import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.request import urlopen

import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.harness import Bench, report, rushes, serving, spread, timed
from benchmarks.speech import word_errors
from rushes import Client
from rushes.store.blobs import Blobs
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import WHOLE
from rushes.store.s3 import S3Access
from rushes.types.annotations import in_order
from rushes.types.recordings import SEGMENT_SECONDS
from rushes.v1.concepts_pb2 import Concept
from rushes.v1.video_pb2 import Video
from rushes.words.speech.sentences import Word, words_of
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import SPEECH

_ITEMS = ("tv01", "tv24", "tv25", "tv26", "tv29", "tv18", "tv20", "tv21", "tv03")  # in English
_POLL_SECONDS = 0.5
_GIVE_UP_SECONDS = 30
_WORD_EVERY_SECONDS = 4
_MAX_STEADY_LAG_SECONDS = 15  # Speakers are found ten seconds at a time.
_TRIAL_SECONDS = 100
_MINUTE = 60
_FILLER_SECONDS = 600


@dataclass
class _Probe:
    time: float  # in the programme
    word: str = ""  # With none, it is of the picture of a shot that starts then.
    latency: float | None = None


def programme(bench: Bench) -> Path:
    """Nine items end to end, as a channel sends them: 720p25 H.264 at 4 Mbit a second, with a keyframe every two."""
    path = bench.work / "channel.ts"
    if not path.exists():
        picture = "scale=1280:720:force_original_aspect_ratio=decrease,pad=1280:720:-1:-1,setsar=1,fps=25"
        sound = "aresample=48000,aformat=channel_layouts=stereo"
        graph = "".join(f"[{n}:v]{picture}[v{n}];[{n}:a]{sound}[a{n}];" for n in range(len(_ITEMS)))
        graph += "".join(f"[v{n}][a{n}]" for n in range(len(_ITEMS))) + f"concat=n={len(_ITEMS)}:v=1:a=1"
        inputs = [part for item in _ITEMS for part in ("-i", bench.data / f"tv/media/{item}.mp4")]
        coding = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", "4M", "-g", "50", "-c:a", "aac"]
        _ffmpeg(*inputs, "-filter_complex", graph, *coding, bench.scratch / path.name).wait()
        (bench.scratch / path.name).rename(path)
    return path


def live_latency(bench: Bench) -> None:
    """One channel over UDP: from a shot or a word being sent until a search finds it; and the same as a file."""
    file = programme(bench)
    reference = bench.indexed("channel", file)
    (whole,) = rushes(reference, "show", file).lines
    probes = [_Probe(shot["start"]) for shot in whole["shots"][1:] if shot["keyframes"]]
    probes += [_Probe(word.start, word.text) for word in _probed_words(reference, whole["id"])]

    with bench.library() as library, _channels(library, 1, "full") as (client, (port,), _):
        video = client.start_channel("c0")
        time.sleep(2)
        began = time.monotonic()
        with _ffmpeg("-re", "-i", file, "-c", "copy", "-f", "mpegts", f"udp://127.0.0.1:{port}?pkt_size=1316"):
            _probe(client, probes, began, whole["duration"])
        time.sleep(10)
        heard_live, cuts_live = _speech(client, video), [shot.start for shot in client.shots(video.id)]
        client.stop_recording(video.id)
        ended = time.monotonic()
        client.wait(video.id)
        report("seconds from the stop until it is an ordinary video", f"{time.monotonic() - ended:.0f}")
        heard_at_end, cuts_at_end = _speech(client, video), [shot.start for shot in client.shots(video.id)]

    for name, of_kind in (("shots", [p for p in probes if not p.word]), ("words", [p for p in probes if p.word])):
        found = [probe.latency for probe in of_kind if probe.latency is not None]
        spread = f"{np.median(found):.1f} s median, {np.percentile(found, 95):.1f} s at the 95th percentile"
        report(f"{name} found, of {len(of_kind)}", f"{len(found)}: {spread}, {max(found):.1f} s at worst")
    cuts = {round(shot["start"], 2) for shot in whole["shots"]}
    spoken = [line["text"] for line in whole["text"] if line["source"] == "speech"]
    for name, found_cuts, heard in (("live", cuts_live, heard_live), ("at the end", cuts_at_end, heard_at_end)):
        same = cuts & {round(cut, 2) for cut in found_cuts}
        report(f"shots {name}, against the file's {len(cuts)}", f"{len(found_cuts)}, of which {len(same)} start alike")
        wrong, total = word_errors(spoken, heard)
        report(f"words {name} that differ from the file's {total}", f"{100 * wrong / total:.1f}%")


def live_channels(bench: Bench) -> None:
    """How many 720p channels one machine keeps up with, for each profile. The senders run on it too."""
    file = programme(bench)
    for profile, counts in (("full", (1, 2, 3, 4)), ("fast", (4, 6, 8, 10))):
        for count in counts:
            lag, cores = _trial(bench, file, count, profile)
            report(f"{profile}, {count} channels", f"at most {lag:.0f} s behind, on {cores:.2f} cores")
            if lag > _MAX_STEADY_LAG_SECONDS:
                break


def live_day(bench: Bench) -> None:
    """The same minute of television, after ten minutes of a recording and after 24 hours of it.

    The hours between go through the same server as fast as it takes them. They have all their 43,200 segments, but
    only one small picture a second, with a cut every twenty, and no sound.
    """
    minute, filler = bench.scratch / "minute.ts", bench.scratch / "filler.ts"
    _ffmpeg("-i", programme(bench), "-t", _MINUTE, "-c", "copy", minute).wait()
    slides = "fps=1/20,scale=128:72,setsar=1,fps=1"
    _ffmpeg(
        "-stream_loop", 2, "-i", programme(bench), "-t", _FILLER_SECONDS, "-vf", slides, "-an", "-bf", 0, filler
    ).wait()

    with (
        bench.library() as library,
        _channels(library, 0, "full", "--set=watch.settle=3600") as (client, _, http),
        (bench.scratch / "day.ts").open("wb", buffering=0) as file,
    ):
        client.add_concepts([Concept(name="a man in a suit")])
        client.search("a person talking", save_as="talk")
        video = client.index(file.name, growing=True).video
        _write_at_its_pace(minute, file)  # This loads the models.
        for name, count in (("ten minutes", 1), ("24 hours", 86_400 // _FILLER_SECONDS - 1)):
            written = _recorded(http)
            for _ in range(count):
                file.write(filler.read_bytes())
                written += _FILLER_SECONDS - 1  # The join takes the last picture's second.
                _wait_until_behind_by(http, written, 3 * _FILLER_SECONDS)
            # The shot detector looks 56 frames ahead, which here are seconds.
            _wait_until_behind_by(http, written, 80)
            before = _usage()[0]
            _write_at_its_pace(minute, file)
            seconds, resident = _usage()
            cost = f"{(seconds - before) * SEGMENT_SECONDS / _MINUTE:.2f} s of processor time a segment"
            report(f"after {name} ({client.video(video.id).duration:.0f} s)", f"{cost}, {resident / 1e9:.2f} GB")
            report("  a search", spread(timed(client.search, ["a weather map", "the president", "a man"] * 3)))


def _write_at_its_pace(minute: Path, file: BinaryIO) -> None:
    began = time.monotonic()
    for second, piece in enumerate(np.array_split(np.fromfile(minute, np.uint8), _MINUTE), 1):
        file.write(piece.tobytes())
        time.sleep(max(began + second - time.monotonic(), 0))


def _wait_until_behind_by(http: str, written: float, seconds: float) -> None:
    while written - _recorded(http) + _lag(http) > seconds:
        time.sleep(1)


def _trial(bench: Bench, file: Path, count: int, profile: str) -> tuple[float, float]:
    """Return the worst lag of any stage in the second half of a trial, and the cores that the server kept busy."""
    with bench.library() as library, _channels(library, count, profile) as (client, ports, http), ExitStack() as stack:
        for number, port in enumerate(ports):
            client.start_channel(f"c{number}")
            source = ["-re", "-ss", str(20 * number), "-i", file]
            sender = stack.enter_context(_ffmpeg(*source, "-c", "copy", "-f", "mpegts", f"udp://127.0.0.1:{port}"))
            stack.callback(sender.kill)
        time.sleep(_TRIAL_SECONDS / 2)
        began, before, lags = time.monotonic(), _usage()[0], []
        while time.monotonic() - began < _TRIAL_SECONDS / 2:
            lags.append(_lag(http))
            time.sleep(1)
        recorded = [channel.video.duration for channel in client.channels()]
        missed = _TRIAL_SECONDS - min(recorded) - 10  # A recorder that loses its feed has no lag.
        return max(*lags, missed), (_usage()[0] - before) / (time.monotonic() - began)


def _probe(client: Client, probes: list[_Probe], began: float, duration: float) -> None:
    """Search for each probe twice a second, from when it was sent until it is found."""
    while (now := time.monotonic() - began) < duration + 5:
        waiting = [p for p in probes if p.latency is None and 0 < now - p.time < _GIVE_UP_SECONDS]
        if shots := [probe for probe in waiting if not probe.word]:
            starts = [hit.start for hit in client.search("television", sources=["picture"], rank_all=True, limit=None)]
            for probe in shots:
                if any(abs(start - probe.time) < 0.1 for start in starts):
                    probe.latency = time.monotonic() - began - probe.time
        for probe in (probe for probe in waiting if probe.word):
            lines = [line for hit in client.search(f'"{probe.word}"', sources=["speech"]) for line in hit.words]
            if any(line.start - 1 < probe.time < line.end + 1 for line in lines):
                probe.latency = time.monotonic() - began - probe.time
        time.sleep(max(began + now + _POLL_SECONDS - time.monotonic(), 0))
    probes[:] = [probe for probe in probes if probe.time < duration - 10]


def _probed_words(library: Path, video_id: str) -> Iterator[Word]:
    """Yield a word of six letters or more every few seconds, with the time at which the file's transcript has it."""
    run = Catalog(Database(library / "catalog.sqlite")).videos.get(video_id).run
    tracks = Outputs(Blobs(str(library / "blobs"), S3Access()), run).read(SPEECH, WHOLE).tracks
    due = 0.0
    for word in (word for _, line in in_order(tracks) for word in words_of(line)):
        text = word.text.strip(" .,?")
        if word.start >= due and re.fullmatch("[a-z]{6,}", text):
            due = word.start + _WORD_EVERY_SECONDS
            yield Word(text, word.start, word.end, word.probability)


def _speech(client: Client, video: Video) -> list[str]:
    return [line.text for line in client.annotations(video.id, "speech")]


@contextmanager
def _channels(library: Path, count: int, profile: str, *options: str) -> Iterator[tuple[Client, list[int], str]]:
    """Serve some channels, each at a port of its own, with the models loaded."""
    *ports, http_port = (_free_port() for _ in range(count + 1))
    settings = [f"--set=channels.c{number}.url=udp://127.0.0.1:{port}" for number, port in enumerate(ports)]
    settings += [f"--set=channels.c{number}.profile={profile}" for number in range(count)]
    with serving(library, *settings, *options, http=f"127.0.0.1:{http_port}") as client:
        client.search("anything")
        time.sleep(15)
        yield client, ports, f"http://127.0.0.1:{http_port}"


def _metric(http: str, name: str) -> list[tuple[dict[str, str], float]]:
    with urlopen(f"{http}/metrics") as answer:
        families = text_string_to_metric_families(answer.read().decode())
    return [(sample.labels, sample.value) for family in families for sample in family.samples if sample.name == name]


def _recorded(http: str) -> float:
    return sum(value for _, value in _metric(http, "rushes_recorded_seconds_total"))


def _lag(http: str) -> float:
    return max((value for _, value in _metric(http, "rushes_live_lag_seconds")), default=0)


def _usage() -> tuple[float, int]:
    """Return the processor seconds and the resident bytes of the server and its children."""
    seconds, resident = 0.0, 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.name() != "ffmpeg":
                seconds += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
    return seconds, resident


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _ffmpeg(*arguments: object) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)])
