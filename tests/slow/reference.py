"""Run where torch is installed: transformers' float32 vectors for the job on standard input."""

import json
import sys

import numpy as np
import torch
import transformers
from PIL import Image

job = json.load(sys.stdin)
source = {"pretrained_model_name_or_path": job["repository"], "revision": job["revision"]}
model = transformers.AutoModel.from_pretrained(**source, dtype=torch.float32).eval()
processor = getattr(transformers, job["processor"]).from_pretrained(**source)
vision = getattr(model, "vision_model", model)

vectors = []
with torch.no_grad():
    for file in job["files"]:
        inputs = processor(Image.open(file).convert("RGB"), return_tensors="pt")
        vectors.append(vision(**inputs).pooler_output[0])
    if job["phrases"]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
        lower = [phrase.lower() for phrase in job["phrases"]]
        ids = tokenizer(
            lower, padding="max_length", truncation=True, max_length=64, return_tensors="pt"
        ).input_ids
        vectors += model.text_model(ids).pooler_output
np.save(job["output"], torch.nn.functional.normalize(torch.stack(vectors)).numpy())
