"""The ways to lay out a map, with their titles. The command line reads this without NumPy."""

METHODS = {"lle": "LLE", "kpca": "Kernel PCA", "mds": "MDS", "isomap": "Isomap", "tsne": "t-SNE"}
