"""BERT and GPT models, whose vector for a word depends on its sentence."""
