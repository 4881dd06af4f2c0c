"""Groups a programme's shots into scenes, and those into chapters."""
