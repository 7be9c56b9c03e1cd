"""The Huffman tree of the hierarchical softmax, in which frequent words have short paths.

Of V words, nodes 0 to V − 1 are the words, and the inner nodes follow, with the root last.
Entry n of a tree is 2 · (the parent's number among the inner nodes) + the branch, 0 or 1.
"""

import numpy as np


def huffman_tree(counts: np.ndarray) -> np.ndarray:
    """For counts in falling order. Merged nodes arise in rising order, so no heap is needed."""
    words, weights = len(counts), counts.tolist()
    tree = [0] * (2 * words - 2)
    leaf, inner = words - 1, words
    for parent in range(words - 1):
        merged = 0
        for branch in (0, 1):
            if leaf >= 0 and (inner == len(weights) or weights[leaf] < weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            tree[child], merged = 2 * parent + branch, merged + weights[child]
        weights.append(merged)
    return np.array(tree, np.int64)


def path_to_root(tree: np.ndarray, word: int) -> tuple[list[int], list[int]]:
    """The inner nodes above a word, and at each +1 for branch 0 or −1 for branch 1."""
    nodes, signs, node = [], [], word
    while node < len(tree):
        parent, branch = divmod(int(tree[node]), 2)
        nodes.append(parent)
        signs.append(1 - 2 * branch)
        node = len(tree) // 2 + 1 + parent
    return nodes, signs
