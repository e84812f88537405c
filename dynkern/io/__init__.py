"""Labels, masks, tables and matrices, as users save them and want them."""
