"""Where something is: in a video, in a picture or in a text."""

TimeRange = tuple[float, float]  # [start, end), in seconds from the video's first frame
Box = tuple[float, float, float, float]  # x, y, width and height, in pixels; display pixels unless stated otherwise
CharacterRange = tuple[int, int]  # [start, end), in characters of a text
