import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.features.checkpoint import download
from rushes.features.devices import Device
from rushes.media.channels import channels
from rushes.media.opening import open_media
from rushes.media.soundtrack import tracks_in
from rushes.text.terms import terms
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, STEP, Utterance, utterances
from rushes.words.speech.loops import without_loop
from rushes.words.speech.sentences import Word, lines, tightened, whole_words
from rushes.words.speech.transcriber import Transcriber
from rushes.words.speech.windows import Window
from tests.footage import DATA, black, write
from tests.soundtracks import said, tone, track

pytestmark = pytest.mark.slow

NEWS, WEATHER = "The bridge was closed this morning.", "Tomorrow there will be heavy rain."


def spoken(path, duration=100):
    with path.open("rb") as file, open_media(file) as media:
        return [one for some in utterances(channels(media, RATE, duration), tracks_in(media)) for one in some]


def clip(path, *sound, **how):
    return write(path, black(sound[0].shape[1] // 9600)[:, :32, :32], rate=5, sound=list(sound), **how)


def assert_at(found, *times):
    assert [one.start for one in found] == pytest.approx([time - 0.3 for time in times], abs=0.35)


@pytest.fixture(scope="module")
def voice():
    return track(8, at_3=NEWS)


def test_speech_is_found_on_the_sixth_of_eight_mono_tracks(tmp_path, voice):
    tracks = [tone(8), tone(8, 440), 0 * voice, 0 * voice, 0 * voice, voice, 0 * voice, voice]
    assert_at(spoken(clip(tmp_path / "a.mov", *(one[None] for one in tracks), sound_codec="pcm_s24le")), 3)


@pytest.mark.parametrize("mix", [[1, -1], [0, 1], [0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 1], [0.02]], ids=str)
def test_speech_is_found_where_a_mix_would_lose_it(tmp_path, voice, mix):
    # Eight channels of PCM are planes too many for the tests' writer, which takes them as two tracks.
    tracks = np.array_split(np.outer(mix, voice), 2 if len(mix) == 8 else 1)
    assert_at(spoken(clip(tmp_path / "a.mov", *tracks, sound_codec="pcm_s16le")), 3)


def test_two_microphones_are_one_transcript_and_a_dub_is_another_but_a_second_mix_is_not(tmp_path):
    left, right, dub = track(12, at_1=NEWS), track(12, at_7=WEATHER), track(12, at_1=WEATHER)
    with_music = left + 0.3 * tone(12, 220, 330)
    sounds = (left, right, dub, dub, with_music, with_music)
    found = spoken(clip(tmp_path / "a.mov", *(one[None] for one in sounds), sound_codec="pcm_s16le"))
    main, parallel = ([one for one in found if one.is_parallel == wanted] for wanted in (False, True))
    assert_at(main, 1, 7)
    assert_at(parallel, 1)
    assert [one.track for one in (*main, *parallel)] == ["sound track 1-2"] * 2 + ["sound track 3-4"]


def test_a_turn_is_kept_when_the_other_microphone_breaks_into_it(tmp_path):
    host = track(20, at_1=f"{NEWS} {WEATHER} {NEWS}", at_13="Is that so?")
    guest = track(20, at_11=f"{WEATHER} {NEWS} Thank you.")
    found = spoken(clip(tmp_path / "a.mov", host[None], guest[None], sound_codec="pcm_s16le"))
    for time in (11.5, 13.3, 15):
        assert sum(utterance.start <= time < utterance.end for utterance in found) == 1


@pytest.mark.parametrize("lead_in", [0, 0.5, 1, 1.5])
def test_no_word_is_lost_where_unbroken_speech_is_cut_into_windows(lead_in):
    sentence = said(NEWS)[::3].astype(np.float32)
    sound = np.concatenate([np.zeros(round(lead_in * RATE), np.float32), *[sentence] * (30 * RATE // len(sentence))])
    found = [utterance for block in utterances([[np.pad(sound, (0, 3 * RATE))[None]]]) for utterance in block]
    for utterance in found:
        sound[round(utterance.start * RATE) : round(utterance.end * RATE)] = 0
    assert np.abs(sound).max() < 0.02


def test_silence_tone_a_chord_and_noise_hold_no_speech(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 480_000)
    sound = np.concatenate([0 * noise, tone(10), tone(10, 220, 277, 330), noise])
    assert spoken(clip(tmp_path / "a.mp4", sound[None])) == []


def test_speech_keeps_its_time_across_a_splice(tmp_path, voice):
    parts = (clip(tmp_path / f"{first}.ts", voice[None], times=range(first, first + 40)) for first in (5000, 500))
    (path := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_at(spoken(path), 3, 11)


def transcript(tmp_path, device):
    whisper = Transcriber(download("openai/whisper-tiny", models.FILES), device)
    video = clip(tmp_path / "a.mp4", track(70, at_2=NEWS, at_29=WEATHER, at_64=NEWS)[None])
    tracks, _ = whisper.transcribe(spoken(video))
    return tracks


@pytest.mark.parametrize("device", [Device.CPU, pytest.param(Device.CUDA, marks=pytest.mark.gpu)])
def test_words_are_written_down_with_their_language_and_their_times(tmp_path, device):
    if device is Device.CUDA and not models.can_use_gpu(Device.AUTO):
        pytest.skip("no GPU, or no cuBLAS 12")
    (heard,) = transcript(tmp_path, device)
    assert heard.language == "en"
    assert [terms(line.text) for line in heard.annotations] == [terms(NEWS), terms(WEATHER), terms(NEWS)]
    assert [line.start for line in heard.annotations] == pytest.approx([2, 29, 64], abs=0.5)
    offset, time = heard.annotations[2].marks[-1]
    assert heard.annotations[2].text[offset:] == " morning."
    assert 64.8 < time < 64 + len(said(NEWS)) / 48000
    assert all(0.6 < line.score <= 1 for line in heard.annotations)


@pytest.fixture(scope="module")
def whisper():
    return Transcriber(download(models.ON_CPU, models.FILES), Device.CPU)


def taken_for_speech(samples, probability, start=0.0):
    """An utterance of sound at 48 kHz, to every step of which the voice detector gave this probability."""
    steps = len(samples) // (3 * STEP)
    samples = samples[: 3 * steps * STEP : 3].astype(np.float32)
    return Utterance(start, samples, np.full(steps, probability, np.float32))


def test_doubtful_words_are_kept_with_a_low_confidence_and_are_the_same_each_time(whisper):
    backwards = [taken_for_speech(np.concatenate([said(NEWS), said(WEATHER)])[::-1], 1)]
    tracks, unheard = whisper.transcribe(backwards)
    assert tracks
    assert unheard == []
    assert np.mean([line.score for line in tracks[0].annotations]) < 0.6
    assert whisper.transcribe(backwards) == (tracks, unheard)


def test_speech_that_gives_no_words_is_reported_and_noise_is_not(whisper):
    noise = np.random.default_rng(0).normal(0, 0.1, 4 * 48_000)
    assert whisper.transcribe([taken_for_speech(noise, 1, start=60)]) == ([], [(60, pytest.approx(64))])
    assert whisper.transcribe([taken_for_speech(noise, 0.65)]) == ([], [])


def test_only_the_languages_named_are_tried(whisper):
    tracks, _ = whisper.transcribe([taken_for_speech(said(NEWS), 1)], ["de", "nl"])
    assert {track.language for track in tracks} in ({"de"}, {"nl"})


@pytest.mark.skipif(not (DATA / "tv").is_dir(), reason="the benchmarks' television items are not at hand")
@pytest.mark.parametrize(
    ("item", "seconds", "language", "text"),
    [
        ("tv01", 31, "en", "conservative group"),  # The last word falls at the end of a window.
        ("tv02", 24, "en", "Treasury Select Committee"),  # Whisper takes the accent for Welsh.
        ("tv03", 38, "en", "Justice is on the"),  # It is shouted over applause.
        ("tv10", 14, "ml", "\u0d32"),  # Whisper loops, and writes in Tamil letters. This is Malayalam's l.
    ],
)
def test_hard_television_gets_a_transcript_in_its_own_language(whisper, item, seconds, language, text):
    (heard,), _ = whisper.transcribe(spoken(DATA / f"tv/media/{item}.mp4", seconds))
    assert heard.language == language
    assert text in " ".join(line.text for line in heard.annotations)
    assert sum(line.end - line.start for line in heard.annotations) > 0.55 * seconds


def characters(codes):
    return "".join(map(chr, codes))


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("He said: " + "over and " * 9, "He said: over and"),
        ("No, no, no. I did not, I did not.", "No, no, no. I did not, I did not."),
        ("".join(f"the number of units is {n % 10}. " for n in range(12)), "the number of units is 0. "),
        ("", ""),
    ],
)
def test_a_loop_is_cut_off_and_a_speakers_own_repeats_are_not(written, kept):
    assert characters(without_loop(list(map(ord, written)), characters)) == kept


def test_a_script_of_three_bytes_a_letter_is_not_taken_for_a_loop():
    hindi = np.random.default_rng(0).integers(0x915, 0x925, 300).tolist()
    assert without_loop(hindi, characters) == hindi


def test_a_passage_that_the_words_skip_is_found_wherever_the_alignment_puts_it():
    window = Window((taken_for_speech(np.zeros(12 * 48_000), 1, start=100),))
    for times in ([0, 1, 10, 10.5, 11, 12], [0, 1, 1.1, 10.5, 11, 12], [0, 1, 1.1, 1.3, 11, 12]):
        aligned = map(Word, [" Yes", ".", " The", " bridge", " fell"], times, times[1:], [1] * 5)
        words = tightened(whole_words(aligned))
        ((start, end),) = window.gaps(map(window.on_video_clock, words)).ranges
        assert (start, end) == pytest.approx((101, 110.25), abs=0.3)
        assert [line.text for line in lines(words)] == ["Yes.", "The bridge fell"]


@given(st.lists(st.integers(13, 300), min_size=1, max_size=3), st.integers(0, 99))
def test_the_pieces_of_a_window_hold_all_of_it_at_the_same_times(lengths, seed):
    random = np.random.default_rng(seed)
    sounds = [random.normal(0, 0.1, 3 * STEP * length) for length in lengths]
    window = Window(tuple(taken_for_speech(sound, 1, 20.0 * number) for number, sound in enumerate(sounds)))
    pieces = window.split(10)
    assert np.array_equal(np.concatenate([piece.samples for piece in pieces]), window.samples)
    assert max(piece.seconds for piece in pieces) <= 15.1
    for part in (part for piece in pieces for part in piece.utterances):
        whole = window.utterances[int(part.start // 20)]
        assert part.samples[0] == whole.samples[round((part.start - whole.start) * RATE)]
