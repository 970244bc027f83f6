"""Whether a take holds speech that can be scored. The core decides, and this has the words."""
