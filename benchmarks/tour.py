"""A day's work on the command line, which uses every command that needs no other server."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import ffmpeg

Run = Callable[[str], str]  # Runs and times a line whose {names} are filled in, and returns what it prints.

# These change nothing. They are also timed with no server running.
READING = """
--help
list
folders
show {video}
search 'a woman at a lectern'
search --image {still}
export {video} --format otio
"""

_FINDING = """
search 'a woman at a lectern' --facets --by scene
search '"the man"'
search 'a car then a dog within 2 min'
find {still}
reuse {video}
links {video}
export {short} --format edl
export {short} --format aaf
export {video} --format srt
export {video} --check
report --by decade
matches
audit
retention
whoami
channels list
eval {data}/xinfap/qrels.txt {data}/xinfap/run.txt
"""

_EDITING = """
edit {video} --title 'The evening news' --house-id N-17
rights set {video} --start 1 --end 5 --rights licensed
rights show {video}
subtitles add {video} {data}/tv/references/tv03.srt
subtitles list {video}
subtitles remove {video} tv03.srt
edits add-line {video} 1 2 'Nobody was hurt.'
edits correct {video} 1.5 'Nobody is hurt.' --having hurt
edits correct {other} 5 'A line that was misheard.'
edits restore-line {other} 5
edits list {video}
edits history {video}
edits undo {video}
people name {other} 5 'The presenter'
people rename 'The presenter' 'The newsreader'
people list
people show 'The newsreader'
people split 'The presenter'
people recognition
people erase 'The presenter' --yes
search 'a crowd' --save Crowds
searches list
searches run Crowds
searches matches Crowds
searches seen Crowds
searches rename Crowds People
searches delete People --yes
vocabularies add Places {work}/places.ttl
vocabularies list
lookup Delft
vocabularies remove Places
import {work}/tapes.csv
webhooks ping mam
webhooks list
webhooks log
webhooks redeliver mam
"""

_TEACHING = """
concepts add {work}/concepts.csv
concepts list
concepts remove lectern
concepts train {work}/labels.csv
concepts teach studio --right {other}@20
concepts labels studio
concepts versions
concepts report 1
concepts rollback studio
concepts rename studio set
concepts jobs
events describe 'cooking a meal'
search --event 'cooking a meal'
events edit 'cooking a meal' --add kitchen
events train {work}/events.csv
events teach reading --wrong {video}@0-5
events labels reading
events versions
events rollback reading
events rename reading newsreading
events list
events jobs
events remove newsreading 'cooking a meal'
objects save logo {still}
objects teach logo --wrong {other}@20
objects labels logo
objects rename logo ident
objects list
objects jobs
objects remove ident
sounds teach sting --right {other}@1-3 --right {other}@5-7 --right {other}@9-11
sounds list
sounds remove sting
programmes add News --bumper {still}
programmes list
programmes remove News
"""

_KEEPING = """
index {new} --profile fast
edits copy {other} {new}
retry
reindex {video}
hold {new}
hold {new} --release
prepare
download-model
doctor
backup {work}/backup
restore {work}/backup --check
"""


def inputs(data: Path, work: Path, video: Path) -> dict[str, Path]:
    """Write the files that the commands read, and return the paths that their lines name."""
    media = data / "tv" / "media"
    other, still = media / "tv01.mp4", work / "still.jpg"
    ffmpeg("-ss", 8, "-i", video, "-frames:v", 1, still)
    shots = [(other, 2), (media / "tv05.mp4", 2), (media / "tv24.mp4", 2), (media / "tv29.mp4", 2)]
    for name, column, label in (("labels", "concept", "studio"), ("events", "event", "reading")):
        rows = [f"{path},{label},{start},{start + 4}\n" for path, start in shots]
        (work / f"{name}.csv").write_text(f"file,{column},start,end\n{''.join(rows)}")
    (work / "concepts.csv").write_text("concept\nlectern\n")
    (work / "tapes.csv").write_text("house id,title\n" + "".join(f"T-{n},Tape {n}\n" for n in range(1000)))
    (work / "places.ttl").write_text(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
        '<urn:delft> a skos:Concept; skos:prefLabel "Delft"@en .\n'
    )
    new = min((data / "msvd").rglob("*.mp4"))
    short = media / "tv04.mp4"  # An EDL and an AAF refuse the thousands of shots of a long video.
    return {"data": data, "work": work, "video": video, "other": other, "short": short, "still": still, "new": new}


def take(run: Run) -> None:
    """Run every command, in an order in which each has something to work on."""
    for line in "".join([READING, _FINDING, _EDITING, _TEACHING, _KEEPING]).split("\n"):
        if line:
            run(line)

    def answer(line: str) -> Any:
        return json.loads(run(f"{line} --json"))

    run("bins create Floods")
    run("bins add Floods {video} --start 1 --end 5")
    clip = shlex.quote(answer("bins show Floods")["clips"][0]["id"])
    for verb in ("move", "remove", "restore"):
        run(f"bins {verb} Floods {clip}")
    for line in ("edit Floods --format edl", "export Floods", "list", "delete Floods --yes"):
        run(f"bins {line}")

    token = answer("tokens create Playout")["id"]
    run("tokens list")
    run(f"tokens revoke {token}")

    run("delete {new} --yes")
    deleted = answer("trash list")["id"]
    run(f"trash restore {deleted}")
    run("delete {new} --yes")
    run(f"trash erase {deleted}")
