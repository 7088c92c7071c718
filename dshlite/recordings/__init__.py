"""Store a model's replies, and answer later calls from them. Open `cassette` first."""
