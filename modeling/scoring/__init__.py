"""What a small held-out sample says of a model. Light: numpy and scipy only."""
