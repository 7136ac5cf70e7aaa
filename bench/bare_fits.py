"""The encoder and the fits of `harness compare` on Banking77, and nothing else: `TRAIN TEST`."""

import csv
import sys
from multiprocessing.pool import ThreadPool

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from scipy.linalg import solve
from scipy.optimize import minimize
from scipy.sparse import vstack
from scipy.special import log_softmax
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC
from tokenizers import Tokenizer

ENCODER = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = "tokenizer.json", "onnx/model.onnx"
POINTS, TO_TUNE = 2000, 3000


def read(path: str) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def encode(texts: np.ndarray) -> np.ndarray:
    """Batches of one length need no padding, and each core takes its own."""
    vocabulary, weights = (hf_hub_download(ENCODER, name, revision=REVISION) for name in FILES)
    tokenizer = Tokenizer.from_file(vocabulary).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options)
    tokens = [np.trim_zeros(np.array(tokenizer.encode(text).ids), "b") for text in texts]
    lengths, batches = np.array([len(ids) for ids in tokens]), []
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        batches += np.array_split(alike, 1 + len(alike) // 32)
    vectors = np.zeros((len(texts), 384), np.float32)

    def run(batch: np.ndarray) -> None:
        ids = np.array([tokens[at] for at in batch])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        vectors[batch] = session.run(None, feed)[0].mean(1)

    with ThreadPool() as pool:
        pool.map(run, batches, 1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def near_pairs(text: str) -> list[str]:
    stems = [word[:5] for word in text.lower().split()[:32]]
    return [" ".join(sorted((a, b))) for n, a in enumerate(stems) for b in stems[n + 1 : n + 8]]


def scores(words, learn: np.ndarray, ask: np.ndarray) -> np.ndarray:
    """Those of an SVM, a kernel ridge and the classes' centres, for the rows `ask`."""
    svm = LinearSVC(dual=True, tol=0.3, max_iter=100, fit_intercept=False, random_state=0)
    by_svm = np.full((len(ask), len(classes)), -1.0)
    svm.fit(words[learn], labels[learn])
    by_svm[:, svm.classes_] = svm.decision_function(words[ask])
    points, truth = vectors[learn[:POINTS]], np.eye(len(classes))[labels[learn]]

    def kernel(some: np.ndarray) -> np.ndarray:
        return np.exp(2 * (some @ points.T - 1)).astype(float)

    seen = kernel(vectors[learn])
    penalty = 0.1 * kernel(points) + 1e-3 * np.eye(len(points))
    ridge = solve(seen.T @ seen + penalty, seen.T @ truth, assume_a="pos")
    centres = vectors[learn].T @ truth
    centres /= np.linalg.norm(centres, axis=0) + 1e-9
    return np.array([by_svm, kernel(vectors[ask]) @ ridge, vectors[ask] @ centres])


def accuracy(learn: np.ndarray, ask: np.ndarray) -> float:
    kinds = (
        {"ngram_range": (1, 2)},
        {"analyzer": "char_wb", "ngram_range": (3, 4)},
        {"analyzer": near_pairs},
    )
    features = make_union(*(TfidfVectorizer(min_df=2, sublinear_tf=True, **kind) for kind in kinds))
    words = vstack([features.fit_transform(texts[learn]), features.transform(texts[ask])], "csr")
    row_of = np.zeros(len(texts), int)
    row_of[np.r_[learn, ask]] = range(len(learn) + len(ask))
    words = words[row_of]
    # A smaller fit shows how to weigh the three, on rows that it did not see.
    held, rest = np.split(learn, [len(learn) // 5])
    unseen = scores(words, rest[:TO_TUNE], held)

    def loss(scales: np.ndarray) -> float:
        return -log_softmax(np.tensordot(scales, unseen, 1), 1)[
            range(len(held)), labels[held]
        ].mean()

    scales = minimize(loss, [2, 5, 5], bounds=[(0, 30)] * 3).x
    return (np.tensordot(scales, scores(words, learn, ask), 1).argmax(1) == labels[ask]).mean()


train, test = read(sys.argv[1]), read(sys.argv[2])
texts = np.array([row["text"] for row in train + test], object)
classes, labels = np.unique([row["category"] for row in train + test], return_inverse=True)
vectors = encode(texts)
order = np.random.default_rng(0).permutation(len(train))
right = accuracy(order, np.arange(len(train), len(texts)))
assert right > 0.92, right
held, rest = np.split(order, [2 * len(train) // 5])
for step in (1, 2, 4):  # The learning curve.
    accuracy(rest[::step], held)
CountVectorizer(ngram_range=(1, 2), binary=True).fit_transform(texts)  # For the keyword rules.
print(f"{right:.1%}")
