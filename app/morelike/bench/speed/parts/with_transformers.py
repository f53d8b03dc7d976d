"""The baseline for indexing: SigLIP 2 in transformers, in float32 and in batches.

Its arguments are a folder, the model, its revision, and the .npy file to write.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

_BATCH = 32


def main(folder: str, repository: str, revision: str, output: str) -> None:
    model = transformers.SiglipVisionModel.from_pretrained(
        repository, revision=revision, dtype=torch.float32
    )
    prepare = transformers.SiglipImageProcessorPil.from_pretrained(repository, revision=revision)
    files, vectors = sorted(Path(folder).iterdir()), []
    with torch.inference_mode():
        for start in range(0, len(files), _BATCH):
            pictures = [Image.open(file).convert("RGB") for file in files[start : start + _BATCH]]
            vectors.append(model(**prepare(pictures, return_tensors="pt")).pooler_output)
    np.save(output, torch.nn.functional.normalize(torch.cat(vectors)).numpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
