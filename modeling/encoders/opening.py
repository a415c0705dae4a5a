"""Open an encoder's files as a network: safetensors only, and no remote code."""

import threading
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedModel
from transformers.utils import logging

from modeling.encoders.files import first_line
from modeling.errors import EncoderUnavailable

# transformers patches its own classes while it builds a network. Two threads at once
# would leave weights untied, and the patch in place for good.
BUILDING = threading.Lock()

# Callers report progress themselves.
logging.disable_progress_bar()
# Opening a masked language model would print a table of the layers that go unused.
logging.set_verbosity_error()


def open_encoder(folder: Path) -> tuple[Tokenizer, PreTrainedModel]:
    """Return a tokenizer that neither pads nor cuts, and the network in float32."""
    tokenizer, network, _ = open_pretrained(folder, AutoModel)
    backend: Tokenizer = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    return backend, network


def open_pretrained(folder: Path, kind: Any) -> tuple[Any, PreTrainedModel, bool]:
    """Return the tokenizer, the network, and whether the files lack some of its layers.

    `kind` is one of transformers' `AutoModel` classes.
    """
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        with BUILDING:
            network, loading = kind.from_pretrained(
                folder,
                trust_remote_code=False,
                use_safetensors=True,
                dtype="float32",
                output_loading_info=True,
            )
    except (OSError, ValueError, SafetensorError) as error:
        raise EncoderUnavailable(
            f"The encoder in {folder} cannot be opened: {first_line(error)}"
        ) from error
    return tokenizer, network.eval(), bool(loading["missing_keys"])
