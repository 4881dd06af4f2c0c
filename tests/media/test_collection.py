"""Files from other makers, where the benchmarks' footage is at hand."""

import pytest

from rushes.errors import BadMediaError
from tests.footage import DATA, read

pytestmark = pytest.mark.slow

FILES = sorted(path for folder in ("formats", "films") for path in DATA.glob(f"{folder}/*") if path.suffix != ".vtt")


@pytest.mark.skipif(not FILES, reason="DATA names no folder of footage; see docs/benchmarks.md")
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_is_read_whole_or_refused_with_the_cause(path):
    if path.name.endswith("_tt.mxf"):
        with pytest.raises(BadMediaError, match="timed text or data but no pictures"):
            read(path)
        return
    info, shots, pictures = read(path)
    assert (info.warnings, shots[-1].end, bool(pictures)) == ((), info.duration, True)
