"""Tables as people save them: from text or a workbook to a grid of cells, and on to a matrix or an edge list."""
