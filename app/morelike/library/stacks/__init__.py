"""Which files belong together. Nothing outside this package decides that.

There are three levels, and each holds the one before it:

- An exposure is a RAW file and its JPEG, or a Live Photo and its clip. People count it as one
  picture (exposures.py).
- Copies are the same picture again. Identical ones share their answers (identical.py), and their
  signatures find the resized, compressed and turned ones (copies.py, clip_copies.py).
- A burst is frames of one scene, moments apart (bursts.py).

stacks.py puts the last two together, for a whole collection.
"""
