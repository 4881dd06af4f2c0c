import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.errors import InvalidArgumentError
from rushes.learn.trec import read_judgements, read_run
from rushes.learn.xinfap import Judgement, xinfap
from tests.footage import DATA
from tests.programs import rushes

RUN = "7 Q0 a 1 0.9 x\n7 Q0 b 2 0.8 x\n7 Q0 c 3 0.7 x\n"


@pytest.mark.slow
@pytest.mark.skipif(not DATA.exists(), reason="DATA names no folder of footage; see docs/benchmarks.md")
@pytest.mark.parametrize("depth", [100, 1000])
def test_it_agrees_with_nist_s_script_to_four_decimals(depth):
    folder = DATA / "xinfap"
    expected = re.findall(r"^infAP\s+(\S+)\s+(\S+)", (folder / f"expected-depth-{depth}.txt").read_text(), re.MULTILINE)
    lines = rushes("eval", folder / "qrels.txt", folder / "run.txt", "--depth", depth, "--json").lines
    assert [(line["topic"], f"{line['xinfap']:.4f}") for line in lines] == expected


@given(st.lists(st.booleans(), min_size=1).filter(any))
def test_with_everything_judged_it_is_average_precision(truth):
    judgements = {str(place): Judgement(str(place % 3), relevant) for place, relevant in enumerate(truth)}
    precisions = [sum(truth[:rank]) / rank for rank, relevant in enumerate(truth, 1) if relevant]
    found = xinfap(judgements, {document: -int(document) for document in judgements}, 1000)
    assert found == pytest.approx(sum(precisions) / len(precisions), abs=1e-4)


def test_a_sampled_document_stands_for_those_of_its_stratum_that_were_not():
    judgements = {"a": Judgement("top", True), "b": Judgement("rest", True), "c": Judgement("rest", None)}
    assert xinfap(judgements, {"unpooled": 2, "b": 1}, 1000) == pytest.approx(2 * (1 / 2) / 3)


@pytest.mark.slow
def test_the_command_scores_topics_in_both_files_and_says_what_it_left_out(tmp_path):
    (tmp_path / "qrels").write_text("7 0 a 0\n7 0 b 1\n7 0 c 0\n8 0 a 1\n")
    (tmp_path / "run").write_text(RUN + "9 Q0 a 1 1 x\n")
    result = rushes("eval", tmp_path / "qrels", tmp_path / "run", "--json")
    assert result.lines == [{"topic": topic, "xinfap": pytest.approx(0.5, abs=1e-4)} for topic in ("7", "all")]
    assert "leaves out 1 judged topic" in result.err


@pytest.mark.parametrize(
    "saved",
    [
        RUN.replace(" ", "\t"),
        RUN.replace(" ", ";"),
        RUN.replace(" ", ", "),
        f"Run 4\ntopic Q0 doc rank score name\n\n{RUN}",
    ],
)
def test_a_run_reads_alike_however_it_was_saved(tmp_path, saved):
    (tmp_path / "run").write_text(saved, "utf-8-sig", newline="\r\n")
    assert read_run(tmp_path / "run") == {"7": {"a": 0.9, "b": 0.8, "c": 0.7}}


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_run, RUN + "7 Q0 d 4\n", "line 4: it should read"),
        (read_run, "7 Q0 d 4 0.95\n" + RUN, "line 1: it should read"),
        (read_run, RUN + "7 Q0 a 4 0.1 x\n", "line 4: a is scored twice"),
        (read_run, RUN.replace("0.8", "nan"), "line 2: 'nan' is not a number"),
        (read_judgements, RUN, "line 1: it should read `topic 0 document"),
        (read_judgements, "7 0 a 1\n7 0 a 0\n", "line 2: a is judged twice"),
        (read_judgements, "\n", "has no line"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, read, content, cause):
    (tmp_path / "file").write_text(content)
    with pytest.raises(InvalidArgumentError, match=cause):
        read(tmp_path / "file")
