"""Reads subtitles and closed captions, from the files beside a video and from the streams in it."""
