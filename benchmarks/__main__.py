import platform
import tempfile
from pathlib import Path

import click

from benchmarks import (
    absence,
    access,
    agsda,
    banners,
    bins,
    catalogue,
    chapter,
    cluster,
    events,
    faults,
    framing,
    indexing,
    interfaces,
    links,
    listing,
    live,
    load,
    logos,
    meaning,
    national,
    objects,
    opensearch,
    oxford,
    people,
    plain_words,
    questions,
    scale,
    searching,
    shots,
    sizing,
    sounds,
    speech,
    spelling,
    stories,
    story_links,
    structure,
    titles,
    training,
    upgrade,
    web,
)
from benchmarks.harness import Bench
from rushes.features.devices import Device
from rushes.machine import cores

_ALONE = (indexing.encoder, indexing.job, indexing.television_job, indexing.many_files, indexing.memory)
_SEARCH = (searching.quality, absence.no_match, searching.latency, scale.archive_size, load.load)
_LEARNING = (training.default, training.few, training.archive, agsda.speed, agsda.size, chapter.tables)
_EVENTS = (events.motion, events.learnt, events.described, events.other_events, events.ranges, events.marks)
_FINDING = (oxford.detectors, objects.pairs, objects.frames, objects.find_time, objects.reuse, structure.outlines)
_SPEECH = (
    speech.speech,
    speech.television,
    speech.speech_models,
    speech.read_speech,
    speech.mixed_speech,
    speech.word_times,
    spelling.spelling,
)
_LINKS = (story_links.story_links, links.links, links.linked_copies)
_SCREEN = (banners.real_banners, banners.banners, banners.other_scripts)
_PEOPLE = (people.speakers, people.long_programme, people.banner_names, people.voices, people.listening_cost)
_WORDS = (*_SPEECH, *_SCREEN, *_LINKS, searching.fusion, speech.full_job)
BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        *_ALONE,
        questions.questions,
        plain_words.plain_words,
        *_SEARCH,
        shots.shots,
        shots.shot_cost,
        framing.shot_sizes,
        framing.camera_movements,
        *_LEARNING,
        *_EVENTS,
        *_FINDING,
        logos.logos,
        stories.stories,
        stories.bulletins,
        *_WORDS,
        *_PEOPLE,
        sounds.sounds,
        meaning.meaning,
        meaning.meaning_fit,
        titles.titles,
        web.web,
        interfaces.interfaces,
        bins.bins,
        listing.listing,
        national.national_catalog,
        catalogue.catalogue,
        live.live_latency,
        live.live_channels,
        live.live_day,
        access.restricted_search,
        access.inherited_rights,
        cluster.overtaking,
        faults.soak,
        upgrade.upgrade,
        opensearch.opensearch_agreement,
        opensearch.opensearch_size,
        sizing.sizing,
        scale.ten_million,
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--data", required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--work", default="build/bench", type=click.Path(resolve_path=True, path_type=Path))
@click.option("--rounds", default=3, help="Timings are the median of this many rounds, taken in turn.")
def main(names: tuple[str, ...], data: Path, work: Path, rounds: int) -> None:
    """Run the benchmarks named, or all of them. docs/benchmarks.md says what --data must hold."""
    work.mkdir(parents=True, exist_ok=True)
    print(f"{platform.machine()}, {cores()} threads, {Device.AUTO.resolve()}")
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        for name in names or BENCHMARKS:
            print(f"{name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name](Bench(data, work, Path(scratch), rounds))


main()
