"""Defines the command that scores a TREC run."""

from pathlib import Path
from statistics import fmean

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options
from rushes_services.cli.code_page import code_page


@click.command("eval")
@click.argument("qrels", type=options.FILE)
@click.argument("run", type=options.FILE)
@click.option("--depth", type=click.IntRange(1), default=1000, show_default=True, help="Documents that count.")
@options.as_json
def evaluate(qrels: Path, run: Path, depth: int, as_json: bool) -> None:
    """Score the TREC run RUN against the judgements QRELS, by xinfAP."""
    from rushes.learn.trec import read_judgements, read_run
    from rushes.learn.xinfap import xinfap
    from rushes_services.cli import output

    judged, ranked = read_judgements(qrels, code_page()), read_run(run, code_page())
    shared = sorted(judged.keys() & ranked.keys(), key=lambda topic: (len(topic), topic))
    if not shared:
        raise InvalidArgumentError(f"No topic of {run}, such as {min(ranked)}, is among those of {qrels}.")
    if unanswered := len(judged) - len(shared):
        output.warn(f"The mean leaves out {output.count(unanswered, 'judged topic')} that the run lacks.")
    scores = [(topic, xinfap(judged[topic], ranked[topic], depth)) for topic in shared]
    scores.append(("all", fmean(score for _, score in scores)))
    if as_json:
        for topic, score in scores:
            output.emit({"topic": topic, "xinfap": score})
    else:
        output.table(["Topic", ">xinfAP"], ([topic, f"{score:.4f}"] for topic, score in scores))
