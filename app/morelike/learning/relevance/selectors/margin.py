"""Ask about the pictures nearest the boundary. APAL's baseline SVM_al.

Tong and Chang, "Support vector machine active learning for image retrieval", 2001.
"""

import numpy as np

from morelike.learning.relevance.feedback import Round, after_nearest_neighbours


@after_nearest_neighbours
def select(round: Round) -> np.ndarray:
    return round.best(-abs(round.batch_scores()[round.candidates]))
