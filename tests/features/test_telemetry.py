"""No library reports to its maker, whichever part of Rushes a new process uses first."""

import subprocess
import sys

import pytest

from rushes.features import sentences
from rushes.features.checkpoint import download

pytestmark = pytest.mark.slow

# Python's own network calls are refused before they are made. Those of native code are known by the files that
# go with them: ONNX Runtime writes a device id and a queue of events under the home folder as soon as it reports.
PRELUDE = """
import os, pathlib, sys
import numpy as np

def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse_network)
"""
USES = {
    "voice detector": """
from rushes.words.speech.finding import utterances
list(utterances([[np.random.default_rng(0).normal(0, 0.1, (1, 16000)).astype(np.float32)]]))
assert "onnxruntime" in sys.modules
""",
    "screen reader": """
from rushes.words.screen.reader import TextReader
TextReader().read(np.zeros((64, 64), np.uint8))
""",
    "8-bit graphs": "import rushes.features.cpu.int8",
    "bfloat16 graphs": "from rushes.features.cpu import bfloat16; bfloat16.supported()",
    "model hub": """
import rushes.features.checkpoint
from huggingface_hub import constants
assert constants.HF_HUB_DISABLE_TELEMETRY
""",
}


def files_left_by(script, home):
    """Run a script with none of the variables by which these libraries know CI and keep quiet."""
    subprocess.run([sys.executable, "-c", PRELUDE + script], env={"HOME": str(home)}, check=True)
    return [path for path in home.rglob("*") if path.is_file()]


@pytest.mark.parametrize("part", USES)
def test_a_part_used_as_a_library_reports_nothing(tmp_path, part):
    assert files_left_by(USES[part], tmp_path) == []


def test_the_sentence_encoder_reports_nothing(tmp_path):
    folder = download(sentences.DEFAULT_MODEL, sentences.FILES)
    script = f"""
from rushes.features.sentences import SentenceEncoder
SentenceEncoder(pathlib.Path({str(folder)!r})).encode(["a weather map"])
"""
    assert files_left_by(script, tmp_path) == []
