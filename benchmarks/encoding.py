"""Texts encoded a second, beside sentence-transformers' default on the same model.

    python -m benchmarks.encoding [--texts 2000]

To try the path for CPUs without bfloat16 on one that has it, add --int8.
"""

import argparse
import time

from sentence_transformers import SentenceTransformer

from benchmarks.classification.corpora import read_rows
from modeling.encoders.catalog import ENGLISH
from modeling.encoders.files import encoder_folder
from modeling.encoders.precision import quantize
from modeling.encoders.sentences import SentenceEncoder, load_encoder

WARM_UP = 100


def measure(encoder, texts):
    """Return the vectors, and texts a second by the clock and by CPU time."""
    encoder.encode(texts[:WARM_UP])
    clock, cpu = time.perf_counter(), time.process_time()
    vectors = encoder.encode(texts)
    clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
    return vectors, len(texts) / clock, len(texts) / cpu


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--texts", type=int, default=2000)
    parser.add_argument("--int8", action="store_true")
    options = parser.parse_args()
    texts = [row["text"] for row in read_rows("banking77", "train")[: options.texts]]
    folder = encoder_folder(ENGLISH)
    encoder = SentenceEncoder(folder) if options.int8 else load_encoder(ENGLISH)
    if options.int8:
        quantize(encoder.network)

    theirs, *their_speeds = measure(SentenceTransformer(str(folder)), texts)
    ours, *our_speeds = measure(encoder, texts)
    print(f"{'Texts a':<12}{'Handful':>9}{'sentence-transformers':>23}{'Ratio':>7}")
    for unit, our, their in zip(
        ("second", "CPU second"), our_speeds, their_speeds, strict=True
    ):
        print(f"{unit:<12}{our:>9.0f}{their:>23.0f}{our / their:>7.1f}")
    print(f"Mean cosine between their vectors: {(ours * theirs).sum(1).mean():.4f}")


if __name__ == "__main__":
    main()
