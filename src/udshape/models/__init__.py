"""The encoder, its baselines, training and checkpoints."""

# Each names a module that is built from a `Recipe`, and maps node states (batch x words x H)
# and their `Batch` to new node states. They are named and not imported, so that checking a
# config does not load torch.
ENCODERS = {
    "transformer": "udshape.models.transformer:Transformer",
    "tree-lstm": "udshape.models.tree_lstm:TreeLstm",
    "tree-transformer": "udshape.models.tree_transformer:TreeTransformer",
}
