"""Reading video and photos: frames, their times, and timecode."""
