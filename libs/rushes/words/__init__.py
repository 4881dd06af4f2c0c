"""What is said and written in a video: subtitles, speech and text on screen, and the names and keywords in them."""
