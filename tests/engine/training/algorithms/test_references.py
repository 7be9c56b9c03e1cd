"""The plain references take the steps that torch's autograd derives from each loss."""

import math

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from tests.engine.training.problems import corpus_of, randomise, spans_between, zipf_text
from wvtui.engine.training.algorithms import doc2vec, fasttext, glove, softmax_backend, word2vec
from wvtui.engine.training.algorithms import fasttext as fasttext_reference
from wvtui.engine.training.algorithms import word2vec as reference
from wvtui.engine.training.algorithms.word2vec import Example
from wvtui.engine.training.huffman import path_to_root

RATE = 0.1
EXAMPLE = Example(position=40, contexts=[3, 1, 3, 7], targets=[2, 5, 0, 5, 9, 2], before=1)


def leaves(*tables):
    return [torch.tensor(table, dtype=torch.float64, requires_grad=True) for table in tables]


def assert_stepped(table, leaf, rate):
    np.testing.assert_allclose(table, (leaf - rate * leaf.grad).detach(), atol=1e-6)
    assert leaf.grad.abs().max() > 1e-3


def logistic_loss(inputs, outputs, signs):
    return -logsigmoid(inputs @ outputs.T * torch.tensor(signs)).sum()


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
@pytest.mark.parametrize("positional", [False, True])
def test_word2vec_follows_the_gradient(tmp_path, algorithm, objective, positional):
    chosen = {"algorithm": algorithm, "objective": objective, "positional": positional}
    problem = word2vec.build_problem(*corpus_of(tmp_path, zipf_text(500), dim=8, **chosen))
    positions = problem.positions if positional else np.ones((10, 8), np.float32)
    randomise(problem.vectors, problem.context, *[positions] * positional)
    vectors, context, weights = leaves(problem.vectors, problem.context, positions)

    inputs = vectors[EXAMPLE.contexts] * weights[4:8]
    targets, signs = EXAMPLE.targets, [1, -1, -1, -1, -1, -1]
    if objective == "hierarchical":
        targets, signs = path_to_root(problem.tree, 2)
    inputs = inputs.mean(0, keepdim=True) if problem.cbow else inputs
    loss = logistic_loss(inputs, context[targets], signs)
    loss.backward()

    assert reference.learn(problem, EXAMPLE, RATE).loss == pytest.approx(loss.item())
    input_rate = RATE * (len(EXAMPLE.contexts) if problem.cbow else 1)
    assert_stepped(problem.context, context, RATE)
    assert_stepped(problem.vectors, vectors, input_rate)
    if positional:
        assert_stepped(positions, weights, input_rate * word2vec.POSITION_RATE)


@pytest.mark.parametrize("mode", ["dbow", "dm"])
def test_doc2vec_follows_the_gradient(tmp_path, mode):
    text = "word0 word1\n" + zipf_text(500, line=10**9)
    problem = doc2vec.build_problem(
        *corpus_of(tmp_path, text, algorithm="doc2vec", doc_mode=mode, dim=8)
    )
    tables = (problem.vectors, problem.context, problem.documents.vectors)
    randomise(*tables)
    vectors, context, documents = leaves(*tables)
    inputs = torch.cat([vectors[EXAMPLE.contexts], documents[1:]])
    inputs = inputs.mean(0, keepdim=True) if mode == "dm" else inputs
    logistic_loss(inputs, context[EXAMPLE.targets], [1, -1, -1, -1, -1, -1]).backward()

    reference.learn(problem, EXAMPLE, RATE)
    assert_stepped(problem.documents.vectors, documents, RATE * (5 if mode == "dm" else 1))
    assert_stepped(problem.context, context, RATE)


def test_fasttext_follows_the_gradient(tmp_path):
    stream, settings = corpus_of(tmp_path, zipf_text(500), algorithm="fasttext", dim=8, buckets=20)
    problem = fasttext.build_problem(stream, settings)
    randomise(problem.inputs, problem.context)
    inputs, context = leaves(problem.inputs, problem.context)
    rows = problem.members[problem.starts[4] : problem.starts[5]].tolist()
    assert rows[0] == 4 and len(set(rows)) < len(rows)
    mean = inputs[rows].mean(0, keepdim=True)
    logistic_loss(mean, context[EXAMPLE.targets], [1, -1, -1, -1, -1, -1]).backward()

    fasttext_reference.learn(problem, 4, [EXAMPLE.targets], RATE)
    assert_stepped(problem.inputs, inputs, RATE * len(rows))
    assert_stepped(problem.context, context, RATE)


def test_glove_takes_torchs_adagrad_step():
    word, context = np.random.default_rng(0).normal(size=(2, 4, 8)).astype(np.float32)
    word[2:] = context[2:] = 3
    left, right = leaves(word[0], context[1])
    optimiser = torch.optim.Adagrad([left, right], lr=1, initial_accumulator_value=3)
    for _ in range(2):
        optimiser.zero_grad()
        loss = 0.7 * (left @ right - math.log(5)) ** 2 / 2
        loss.backward()
        optimiser.step()
        loss_sum = glove.learn(word, context, math.log(5), 0.7)
        assert loss_sum.loss == pytest.approx(loss.item(), rel=1e-5)
    np.testing.assert_allclose([word[0], context[1]], [left.detach(), right.detach()], atol=1e-6)


def test_full_softmax_follows_the_gradient():
    tables = np.random.default_rng(0).normal(size=(2, 9, 4)).astype(np.float32)
    vectors, context = leaves(*tables)
    cross_entropy = torch.nn.CrossEntropyLoss(reduction="sum")
    loss = cross_entropy(vectors[[1, 1, 1, 4]] @ context.T, torch.tensor([2, 2, 3, 1]))
    loss.backward()

    centres = (torch.tensor([[1], [4]]), torch.ones(2, 1))
    around = (torch.tensor([[2, 2, 3], [1, 0, 0]]), torch.tensor([[1.0, 1, 1], [1, 0, 0]]))
    found = softmax_backend.learn(*map(torch.from_numpy, tables), centres, around, RATE)
    assert found.item() == pytest.approx(loss.item())
    assert_stepped(tables[0], vectors, RATE)
    assert_stepped(tables[1], context, RATE)


def test_windows_skip_dropped_words_and_end_with_the_line(tmp_path):
    stream, settings = corpus_of(tmp_path, "a rare b\nb a\n", sample=0, window=1)
    problem = word2vec.build_problem(stream, settings)
    (span,) = spans_between([0, len(stream.ids)])
    found = reference.examples(stream.ids, problem.sampling, *span[:3])
    assert [(example.position, example.contexts) for example in found] == [
        (0, [1]),
        (2, [0]),
        (4, [0]),
        (5, [1]),
    ]
