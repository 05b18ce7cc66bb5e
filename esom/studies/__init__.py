"""Ways of working that call the trainer: sweeps, embeddings, states of a series."""
