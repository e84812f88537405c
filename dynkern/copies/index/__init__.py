"""First stage: an index of codes says which tracks may share footage, and near which moments."""
