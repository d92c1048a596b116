"""The encoder, its baselines, training and checkpoints."""

# Each value locates a torch module, which is built from a `Recipe` and maps node states
# (trees x words x H) and their `Batch` to new node states. They are strings and not imports, so
# that checking a config does not load torch.
ENCODERS = {
    "transformer": "udshape.models.transformer:Transformer",
    "tree-lstm": "udshape.models.tree_lstm:TreeLstm",
    "tree-transformer": "udshape.models.tree_transformer:TreeTransformer",
}
