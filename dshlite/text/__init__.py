"""Text, normalised in one place. Nothing here imports the rest of dshlite."""
