"""A random BERT and GPT-2, small enough to build for each session."""

import string

TEXT = "the a of river bank money fish we sat on in put my water play is"
POSITIONS = 64


def save_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = dict.fromkeys([*special, *TEXT.split(), "##ing", *letters, *string.punctuation])
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    return _save(BertModel, BertConfig, folder, len(pieces), intermediate_size=32)


def save_gpt(folder):
    from transformers import GPT2Config, GPT2Model, GPT2Tokenizer

    untrained = GPT2Tokenizer({"<|endoftext|>": 0}, [])
    tokenizer = untrained.train_new_from_iterator([" " + TEXT], 400, show_progress=False)
    tokenizer.save_pretrained(folder)
    return _save(GPT2Model, GPT2Config, folder, len(tokenizer), bos_token_id=0, eos_token_id=0)


def _save(network, config, folder, pieces, **more):
    import torch

    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    sizes = {"vocab_size": pieces, "max_position_embeddings": POSITIONS}
    network(config(**shape, **sizes, **more, initializer_range=0.3)).save_pretrained(folder)
    return folder
