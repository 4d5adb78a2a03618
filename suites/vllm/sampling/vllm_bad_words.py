"""A token is banned if it would complete a bad word in the output, draft tokens included."""

import math

import torch
from _batches import ints, offsets, spans
from vllm.v1.worker.gpu.sample.bad_words import apply_bad_words


def kernel(logits, words, starts, history, prompt, inputs):
    rows, count = len(logits), len(starts) - 1
    apply_bad_words(
        logits,
        torch.zeros(rows, dtype=torch.int64),
        words[None],
        starts[None],
        ints([count]),
        history[None],
        ints([prompt]),
        ints([len(history)]),
        inputs,
        torch.arange(rows, dtype=torch.int32),
        count + 1,
    )


def reference(logits, words, starts, history, prompt, inputs):
    for row in range(len(logits)):
        output = history[prompt:].tolist() + inputs[1 : row + 1].tolist()
        for *beginning, last in (words[span].tolist() for span in spans(starts)):
            if not beginning or output[-len(beginning) :] == beginning:
                logits[row, last] = -math.inf


def inputs(PROMPT=2):
    words = [[7], [3, 4], [3, 5, 6], [1, 2, 3, 0], [5, 2, 1]]
    packed = ints([token for word in words for token in word])
    return (
        torch.randn(3, 8),
        packed,
        offsets(map(len, words)),
        ints([0, 1, 2, 3]),
        PROMPT,
        ints([3, 5, 2]),
    )
