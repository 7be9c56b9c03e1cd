"""The user's models: opening one by any reference, and listing, importing and cleaning them."""
