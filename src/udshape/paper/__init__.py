"""The paper's tables, the data of its figures, and its claims."""
