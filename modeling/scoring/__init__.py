"""What a small held-out sample says of a model. Light: numpy and scipy only.

After `import scipy` its parts load on first use, so the server starts without them.
"""
