"""The methods that revise what they have found as a recording goes on."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.segment.provisional import ProvisionalShots
from rushes.segment.shots import Shot
from rushes.types.annotations import Track
from rushes.words.speech import sliding
from rushes.words.speech.sentences import Word, lines


@given(st.integers(0, 200), st.sampled_from([2.0, 4.0, 9.0]))
def test_no_word_is_lost_or_doubled_though_each_reading_times_the_words_a_little_differently(seed, step):
    chance, said, time = random.Random(seed), [], 1.0
    for number in range(150):
        said.append(Word(f" W{number}{'.' * (chance.random() < 0.05)}", time, time + 0.3, 1.0))
        time += chance.choice([0.3, 0.3, 0.4, 0.5, 0.9, 3.0] if seed % 2 else [0.3, 0.35])

    stored, settled, end = [], 0.0, 0.0
    while end < time + 5:
        end += step
        audible = [word for word in said if settled - sliding.CONTEXT_SECONDS <= word.start and word.end <= end]
        heard = [Word(word.text, word.start + chance.uniform(-0.04, 0.04), word.end, 1.0) for word in audible]
        tracks, next_settled = sliding.settle([Track("speech", tuple(lines(heard)))], settled, end)
        stored = [line for line in stored if line.start < settled] + [line for t in tracks for line in t.annotations]
        settled = next_settled
        assert end - settled < 14, "What is heard again must not grow."
    assert " ".join(line.text for line in stored) == "".join(word.text for word in said).strip()


@pytest.mark.parametrize("killed_at", [3.0, 8.0, 13.0, 25.0, 31.0, 45.0])
def test_shots_go_on_after_a_restart_as_if_there_had_been_none(killed_at):
    true = [Shot(0, 6, None, (1.0,)), Shot(6, 30, None, (7.0, 19.0)), Shot(30, 50, None, (31.0,))]
    events = [(time, time) for shot in true for time in shot.keyframes] + [(shot.end, shot) for shot in true]

    def report(shots, first, last):
        for _, event in sorted((each for each in events if first <= each[0] <= last), key=lambda each: each[0]):
            shots.end_shot(event) if isinstance(event, Shot) else shots.add_keyframe(event)

    before = ProvisionalShots()
    report(before, 0, killed_at - 3)  # The splitter is some seconds behind the decoder.
    *ended, in_progress = before.take(killed_at)
    after, rewound_to = ProvisionalShots(in_progress, killed_at), max(killed_at - 16, 0)
    if rewound_to:
        after.add_keyframe(rewound_to + 1)  # It takes where it starts for the start of a shot.
    report(after, rewound_to, 50)
    assert [(s.start, s.end, s.keyframes) for s in ended + after.take(50)] == [
        (s.start, s.end, s.keyframes) for s in true
    ]
