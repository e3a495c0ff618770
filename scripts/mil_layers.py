"""Layers in NumPy's double precision, for the expected values of MIL programs."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[np.float64]


def windows(x: Array, size: int, stride: int) -> Array:
    """[N, C, H, W, size, size], from [N, C, H, W]."""
    return sliding_window_view(x, (size, size), axis=(2, 3))[:, :, ::stride, ::stride]


def convolve(x: Array, weights: Array, bias: Array, stride: int = 1) -> Array:
    """A 3x3 convolution with a padding of 1. The weights' shape gives the groups."""
    cells = windows(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), 3, stride)
    groups = x.shape[1] // weights.shape[1]
    parts = [
        np.einsum("nchwij,ocij->nohw", part, taps)
        for part, taps in zip(
            np.split(cells, groups, axis=1), np.split(weights, groups), strict=True
        )
    ]
    result: Array = np.concatenate(parts, axis=1) + bias[:, None, None]
    return result


def normalize(x: Array, axes: tuple[int, ...], epsilon: float) -> Array:
    centered = x - x.mean(axes, keepdims=True)
    result: Array = centered / np.sqrt(x.var(axes, keepdims=True) + epsilon)
    return result


def attention(query: Array, key: Array, value: Array, mask: Array | float = 0) -> Array:
    scores = query @ key.swapaxes(-1, -2) / np.sqrt(query.shape[-1]) + mask
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    result: Array = powers / powers.sum(-1, keepdims=True) @ value
    return result
