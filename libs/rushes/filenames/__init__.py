"""What a file's name says: whether it is media or subtitles, and which video it belongs to."""
