"""Finds the frames that are blurred, shaken, too dark or blown, and the exposure brackets.

`shots` are the records of media/shots.py, with NaN for what is not known. `stacks` names each
frame's stack by the place of one of its frames. docs/methods.md says how the numbers were set.
"""

import numpy as np

NAMES = ("blurred", "shaken", "too dark", "blown")
WEIGHT = -3.0  # Of the logarithm of one more than a fault's amount, in log odds.
_PLAIN_BLUR, _PLAIN_EXPOSURE = 0.85, 3  # So much is an amount of 1, which rejects a frame.
_SHAKEN = 0.65  # A shaken frame's loss of detail differs by this share between its directions.
_WORST_CLIPPING = 6  # A white ground is clipped on purpose, so a dim frame must not beat it.
_SAME_LIGHT, _OTHER_LIGHT = 0.2, 0.45  # Moving the camera changes the light a little.
# Noise makes a dark frame look sharper than it is, and clipping does so to a blown one.
_FALSE_DETAIL = np.array([0.6, 4])
_DIM, _BURNT_OUT = 140, 0.02
_SMEARED = 0.2  # Of the plain measure of sharpness.
_LEAST_STEP = 0.3  # Stops.


def amounts(shots: np.ndarray, stacks: np.ndarray) -> np.ndarray:
    """(n, NAMES): how much worse each frame is than the best of its stack."""
    mean = _field(shots, "mean")
    light = np.log((mean + 5) / (260 - mean))  # A bright scene's mean has little room to rise.
    costs = _exposure_costs(shots)
    overall = costs[:, 0] + _WORST_CLIPPING * np.tanh(costs[:, 1] / _WORST_CLIPPING)
    best = _best(-overall, stacks)
    gain = np.outer(light - light[best], [-1, 1])
    differs = np.clip((gain - _SAME_LIGHT) / (_OTHER_LIGHT - _SAME_LIGHT), 0, 1)
    exposure = differs * np.maximum(costs - costs[best], 0) / _PLAIN_EXPOSURE

    detail = _detail(shots)
    loss = np.maximum(_most(detail - (differs @ _FALSE_DETAIL)[:, None], stacks) - detail, 0)
    blur = (loss.mean(axis=1) + loss.max(axis=1)) / 2 / _PLAIN_BLUR
    is_shaken = np.ptp(loss, axis=1) > _SHAKEN * loss.mean(axis=1)
    return np.nan_to_num(np.column_stack([blur * ~is_shaken, blur * is_shaken, exposure]))


def found(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(n, NAMES). It takes more of a fault that the user has shown not to mind."""
    costs = features[:, : len(NAMES)] * np.maximum(weights[: len(NAMES)], WEIGHT)
    is_found = costs <= WEIGHT * np.log(2)
    is_found[:, :2] &= ~is_found[:, 3:]  # What is clipped has no detail left to judge.
    return is_found


def could_reject(shots: np.ndarray) -> np.ndarray:
    """(n, NAMES). A frame is not too dark merely because another is brighter."""
    always = np.ones(len(shots), bool)
    return np.column_stack(
        [always, always, shots["highlight"] < _DIM, shots["clipped"] > _BURNT_OUT]
    )


def beyond_dispute(shots: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """(n, NAMES): all black, all white, or with no edge left even in a small copy.

    A night sky has its stars, a page its print, and fog has too little contrast to be judged.
    """
    has_shapes = (shots["contrast"] > 20) & ~np.isnan(shots["detail"][:, 0, 0])
    is_black = (shots["highlight"] < 30) & (shots["brightest"] < 60)
    is_white = (shots["clipped"] > 0.7) & (shots["shadow"] > 200)
    never = np.zeros(len(shots), bool)
    return np.column_stack([has_shapes & (sharpness < _SMEARED), never, is_black, is_white])


def quality_alone(shots: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """A rough score that can be compared between scenes."""
    return 5 * sharpness - _exposure_costs(shots).sum(axis=1) / _PLAIN_EXPOSURE


def in_brackets(shots: np.ndarray, stacks: np.ndarray) -> np.ndarray:
    """Whether each frame's stack was exposed in steps on purpose, as its camera's settings tell."""
    shutter, aperture, iso = (_field(shots, name) for name in ("shutter", "aperture", "iso"))
    with np.errstate(all="ignore"):
        gathered = np.log2(shutter * np.nan_to_num(iso / aperture**2, nan=1, posinf=1))
    light = np.log2(_field(shots, "mean") + 5)
    is_bracket = _most((shots["exposure_mode"] == 2) & (_span(light, stacks) > 0.1), stacks)
    order = np.argsort(stacks, kind="stable")
    for stops in (_field(shots, "bias"), gathered):
        wide = order[(_span(stops, stacks) >= 2 * _LEAST_STEP)[order]]
        for frames in np.split(wide, np.flatnonzero(np.diff(stacks[wide])) + 1):
            is_bracket[frames] |= _are_steps(stops[frames], light[frames])
    return is_bracket


def _are_steps(stops: np.ndarray, light: np.ndarray) -> bool:
    """Three settings or more, evenly apart, each brighter than the last."""
    levels, which = np.unique(np.round(stops * 6), return_inverse=True)
    if len(levels) < 3 or not np.isfinite(levels).all():
        return False
    steps, brighter = np.diff(levels) / 6, np.diff(np.bincount(which, light) / np.bincount(which))
    return bool(steps.min() >= _LEAST_STEP and np.ptp(steps) < 0.35 and brighter.min() > 0)


def _exposure_costs(shots: np.ndarray) -> np.ndarray:
    """(n, 2): how unlike a well exposed photograph each is, by being dark and by being bright."""
    mean, highlight, clipped = (_field(shots, name) for name in ("mean", "highlight", "clipped"))
    dark = 10 * np.maximum(np.log(250 / (highlight + 5)), 0)
    bright = 11 * np.sqrt(clipped) + 1.6 * clipped + 1.3 * np.log(np.maximum(mean / 130, 1))
    return np.column_stack([dark, bright])


def _detail(shots: np.ndarray) -> np.ndarray:
    """(n, directions): the finer octaves' power, against the contrast and the coarsest octave's."""
    power = _field(shots, "detail")
    coarse = (power[:, :, 0].mean(axis=1) + 2 * np.log(_field(shots, "contrast") + 1)) / 2
    return power[:, :, 1:].mean(axis=2) - coarse[:, None]


def _field(shots: np.ndarray, name: str) -> np.ndarray:
    return shots[name].astype(np.float32)


def _most(values: np.ndarray, stacks: np.ndarray) -> np.ndarray:
    highest = values.copy()
    np.fmax.at(highest, stacks, values)
    return highest[stacks]


def _span(values: np.ndarray, stacks: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return _most(values, stacks) + _most(-values, stacks)


def _best(values: np.ndarray, stacks: np.ndarray) -> np.ndarray:
    """For each frame, the place of the highest in its stack."""
    is_best = values == _most(values, stacks)
    return _most(np.where(is_best, np.arange(len(values)), -1), stacks)
