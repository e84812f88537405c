"""CPU time of the shortlist and of t-SNE, against the libraries that could replace them.

python scripts/bench_libraries.py
"""

import math
import time

import faiss
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from dynkern.compute.resources import Resources
from dynkern.learn.tsne import tsne
from dynkern.neighbors.cells import MIN_SCANNED_VECTORS
from dynkern.neighbors.shortlist import shortlist
from dynkern.neighbors.space import SHORTLIST_CLIPS

CLIPS, QUERIES = 20_000, 4000


def seconds(function, *arguments) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def inverted_index(queries: np.ndarray, vectors: np.ndarray) -> None:
    """With as many cells as the shortlist makes, and as many vectors scanned."""
    cells = math.isqrt(len(vectors))
    index = faiss.index_factory(vectors.shape[1], f"IVF{cells},Flat")
    index.cp.niter, index.nprobe = 5, cells * MIN_SCANNED_VECTORS // len(vectors)
    index.train(vectors)
    index.add(vectors)
    index.search(queries, SHORTLIST_CLIPS)


def main() -> None:
    random, resources = np.random.default_rng(0), Resources(jobs=1)
    vectors = (random.normal(size=(CLIPS, 20)) @ random.normal(size=(20, 861))).astype(np.float16)
    D = cdist(vectors[:1000], vectors[:1000])
    shortlist(vectors[:5], vectors[:50], 3, resources)  # these two load the compiled loops
    tsne(D[:20, :20], 2, 4)
    ours = seconds(shortlist, vectors[:QUERIES], vectors, SHORTLIST_CLIPS, resources)
    theirs = seconds(inverted_index, vectors[:QUERIES], vectors)
    print(
        f"Shortlist of {QUERIES:,} among {CLIPS:,}: Faiss takes {theirs / ours:.1f} times as long"
    )
    for count in (250, 1000):
        library, part = TSNE(metric="precomputed", init="random", max_iter=750), D[:count, :count]
        ratio = seconds(library.fit_transform, part) / seconds(tsne, part, 2, 30)
        print(f"t-SNE of {count:,} clips: scikit-learn takes {ratio:.1f} times as long")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
