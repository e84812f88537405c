"""Tell how alike video clips are by how they move."""
