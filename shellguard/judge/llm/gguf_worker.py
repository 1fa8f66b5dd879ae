"""The `gguf` route's child: for each prompt on standard input, prints the likeliest next tokens."""

import json
import os
import sys

from llama_cpp import Llama


def serve(path: str, window: int, candidates: int) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # llama.cpp's own output is not a reply
    model = Llama(model_path=path, n_ctx=window, n_gpu_layers=-1, logits_all=True, verbose=False)
    for line in sys.stdin:
        completion = model.create_completion(
            json.loads(line), max_tokens=1, temperature=0, logprobs=candidates
        )
        positions = completion["choices"][0]["logprobs"]["top_logprobs"]  # none if the text just ends
        first = positions[0] if positions else {}
        print(json.dumps({token: float(value) for token, value in first.items()}), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
